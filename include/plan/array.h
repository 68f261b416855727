#pragma once

#include <stdlib.h>

#include "base/each.h"

_Noreturn void out_of_memory(void);
void *zeroed(size_t count, size_t size) __attribute__((returns_nonnull));
void *array_grow(void *items, size_t count, size_t *capacity, size_t size)
    __attribute__((returns_nonnull));

#define APPEND(array, ...)                                                                     \
  ((array).items = (__typeof__((array).items))array_grow((void *)(array).items, (array).count, \
                                                         &(array).capacity,                    \
                                                         sizeof(__typeof__(*(array).items))),  \
   (array).items[(array).count] = (__VA_ARGS__), (void)(array).count++)
#define RELEASE(array) \
  (free((void *)(array).items), (array).items = NULL, (void)((array).count = (array).capacity = 0))

typedef ARRAY(uint8_t) byte_array;
void bytes_append(byte_array *array, const void *bytes, size_t size);
