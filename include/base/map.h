/* A table from strings to pointers. */
#pragma once

#include "base/arena.h"

/* Starts zeroed. */
struct map {
  struct map_entry *entries;
};

void *map_get(const struct map *map, const char *key);
/* Keeps the first value of a key. Returns whether the key is new. The key is not copied. */
bool map_add(struct arena *arena, struct map *map, const char *key, const void *value);
