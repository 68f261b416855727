/* A hash trie: each two bits of a key's hash choose a child. It never moves or frees an entry. */
#include "base/map.h"

#include "base/hash.h"
#include "base/text.h"

struct map_entry {
  struct map children[4];
  uint64_t hash;
  const char *key;
  const void *value;
};

/* The slot that holds the key, or the empty one that would. */
static struct map *slot_of(const struct map *map, const char *key, uint64_t hash) {
  for (uint64_t bits = hash; map->entries; bits >>= 2) {
    if (map->entries->hash == hash && text_equal(map->entries->key, key)) break;
    map = &map->entries->children[bits & 3];
  }
  return (struct map *)(uintptr_t)map;
}

void *map_get(const struct map *map, const char *key) {
  const struct map_entry *entry = slot_of(map, key, hash_bytes(bytes_of_text(key)).low)->entries;
  return entry ? (void *)(uintptr_t)entry->value : NULL;
}

bool map_add(struct arena *arena, struct map *map, const char *key, const void *value) {
  const uint64_t hash = hash_bytes(bytes_of_text(key)).low;
  struct map *slot = slot_of(map, key, hash);
  if (slot->entries) return false;
  slot->entries = NEW(arena, struct map_entry);
  *slot->entries = (struct map_entry){.hash = hash, .key = key, .value = value};
  return true;
}
