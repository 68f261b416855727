#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* With blocks of its own for everything, AddressSanitizer sees each overrun. */
#ifdef RDCLINK_SANITIZE
enum { BLOCK_SIZE = 0 };
#else
enum { BLOCK_SIZE = 256 << 10 };
#endif

struct arena_release {
  struct arena_release *next;
  void (*release)(void *);
  void *resource;
};

static void *allocate(size_t size) {
  void *memory = calloc(1, size ? size : 1);
  if (memory) return memory;
  fputs("rdclink: error: out of memory\n", stderr);
  exit(1);
}

void arena_defer(struct arena *arena, void (*release)(void *), void *resource) {
  struct arena_release *entry = allocate(sizeof *entry);
  *entry = (struct arena_release){arena->releases, release, resource};
  arena->releases = entry;
}

static void *add_block(struct arena *arena, size_t size) {
  void *block = allocate(size);
  arena_defer(arena, free, block);
  return block;
}

void *arena_alloc(struct arena *arena, size_t size) {
  if (size + 1 > BLOCK_SIZE / 4 || size == SIZE_MAX) return add_block(arena, size);
  size = (size + alignof(max_align_t)) & ~(alignof(max_align_t) - 1);
  if (size > arena->left) {
    arena->next = add_block(arena, BLOCK_SIZE);
    arena->left = BLOCK_SIZE;
  }
  void *memory = arena->next;
  arena->next += size;
  arena->left -= size;
  return memory;
}

void *arena_copy(struct arena *arena, const void *data, size_t size) {
  void *copy = arena_alloc(arena, size);
  return size ? memcpy(copy, data, size) : copy;
}

void arena_free(struct arena *arena) {
  for (struct arena_release *entry = arena->releases, *next; entry; entry = next) {
    next = entry->next;
    entry->release(entry->resource);
    free(entry);
  }
  *arena = (struct arena){0};
}

void *vector_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size) {
  if (count < *capacity) return items;
  *capacity = count ? 2 * count : 4;
  void *grown = arena_alloc(arena, *capacity * size);
  return count ? memcpy(grown, items, count * size) : grown;
}

void vector_sort(void *items, size_t count, size_t size,
                 int (*compare)(const void *, const void *)) {
  if (count) qsort(items, count, size, compare);
}
