#include "base/map.h"

#define uthash_malloc(size) arena_alloc(arena, size)
#define uthash_free(pointer, size) ((void)0)
#include <uthash.h>

struct map_entry {
  const void *value;
  UT_hash_handle hh;
};

void *map_get(const struct map *map, const char *key) {
  struct map_entry *entry;
  HASH_FIND_STR(map->entries, key, entry);
  return entry ? (void *)(uintptr_t)entry->value : NULL;
}

bool map_add(struct arena *arena, struct map *map, const char *key, const void *value) {
  struct map_entry *entry;
  HASH_FIND_STR(map->entries, key, entry);
  if (entry) return false;
  entry = NEW(arena, struct map_entry);
  entry->value = value;
  HASH_ADD_KEYPTR(hh, map->entries, key, (unsigned)strlen(key), entry);
  return true;
}
