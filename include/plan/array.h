/* Memory for the planner, which also runs inside users' programs and so has only libc. Running out
 * of it ends the process. */
#ifndef RDCLINK_PLAN_ARRAY_H
#define RDCLINK_PLAN_ARRAY_H

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>

_Noreturn void out_of_memory(void);
void *zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *array_grow(void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

/* Starts zeroed. */
#define ARRAY(type)                                                                                \
  struct {                                                                                         \
    __typeof__(type) *items;                                                                       \
    size_t count, capacity;                                                                        \
  }
#define APPEND(array, ...)                                                                         \
  ((array).items = (__typeof__((array).items))array_grow((void *)(array).items, (array).count,     \
                                                         &(array).capacity,                        \
                                                         sizeof(__typeof__(*(array).items))),      \
   (array).items[(array).count] = (__VA_ARGS__), (void)(array).count++)
/* The array must not grow meanwhile. */
#define EACH(item, array)                                                                          \
  for (__typeof__(*(array).items) *item = (array).items;                                           \
       item && item < (array).items + (array).count; item++)
#define RELEASE(array)                                                                             \
  (free((void *)(array).items), (array).items = NULL, (void)((array).count = (array).capacity = 0))

#endif
