/* Arrays of any type. base/arena.h grows them in an arena, and plan/array.h with malloc. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts zeroed. */
#define ARRAY(type)          \
  struct {                   \
    __typeof__(type) *items; \
    size_t count, capacity;  \
  }
/* `item` points at each element in turn. `array` is evaluated once, and must not grow meanwhile. */
#define EACH(item, array)                                              \
  for (__typeof__(*(array).items) *item, *item##_end = __extension__({ \
         const __typeof__(array) item##_all = (array);                 \
         item = item##_all.items;                                      \
         item ? item + item##_all.count : NULL;                        \
       });                                                             \
       item != item##_end; item++)
/* Keeps the items for which the condition holds, in their order. */
#define KEEP(item, array, condition)                      \
  do {                                                    \
    size_t kept_count = 0;                                \
    EACH (item, array)                                    \
      if (condition) (array).items[kept_count++] = *item; \
    (array).count = kept_count;                           \
  } while (0)
