/* The planner runs inside users' programs, where it has only libc and nobody to return an error
 * to. So its lists are plain arrays from malloc, and running out of memory ends the process:
 *
 *   node_array nodes = {0};  APPEND(nodes, node);  EACH (each, nodes) ...;  RELEASE(nodes); */
#include "plan/array.h"

#include <stdio.h>
#include <string.h>

_Noreturn void out_of_memory(void) {
  fputs("rdclink: out of memory\n", stderr);
  abort();
}

static void *or_abort(void *memory) {
  if (!memory) out_of_memory();
  return memory;
}

void *zeroed(size_t count, size_t size) { return or_abort(calloc(count ? count : 1, size)); }

void *array_grow(void *items, size_t count, size_t *capacity, size_t size) {
  if (items && count < *capacity) return items;
  *capacity = 2 * count + 4;
  return or_abort(realloc(items, *capacity * size));
}

void bytes_append(byte_array *array, const void *bytes, size_t size) {
  if (!array->items || size > array->capacity - array->count) {
    array->capacity = 2 * array->count + size + 1;
    array->items = or_abort(realloc(array->items, array->capacity));
  }
  memcpy(array->items + array->count, bytes, size);
  array->count += size;
}
