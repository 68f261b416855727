/* Memory with one owner and one lifetime. Running out of it ends the program. */
#pragma once

#include "base/each.h"

/* Starts zeroed. */
struct arena {
  struct arena_release *releases;
  char *next;
  size_t left;
};

/* Zeroed, and aligned for any type. */
void *arena_alloc(struct arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_copy(struct arena *arena, const void *data, size_t size);
/* Calls release(resource) when the arena is freed, the latest first. */
void arena_defer(struct arena *arena, void (*release)(void *), void *resource);
void arena_free(struct arena *arena);

#define NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

/* These grow and sort an ARRAY that lives in an arena. */
void *vector_grow(struct arena *arena, void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));
#define PUSH(arena, vector, ...)                                                           \
  ((vector).items = vector_grow(arena, (vector).items, (vector).count, &(vector).capacity, \
                                sizeof(__typeof__(*(vector).items))),                      \
   (vector).items[(vector).count] = (__VA_ARGS__), (void)(vector).count++)
void vector_sort(void *items, size_t count, size_t size,
                 int (*compare)(const void *, const void *));
#define SORT(vector, compare) \
  vector_sort((vector).items, (vector).count, sizeof(__typeof__(*(vector).items)), compare)

typedef ARRAY(const char *) string_list;

struct bytes {
  const uint8_t *data;
  size_t size;
};
typedef ARRAY(struct bytes) bytes_list;
