/* "Who defines scale(int)?" is asked for every import of every library that is opened, so it must
 * not take a search through all tables. An index is a hash table from a key, such as the hash of
 * that name, to every place that was added under it. They come back in the order of adding, which
 * is the loader's order, so that "the first definition" means what it means on the host. */
#include "plan/index.h"

static uint32_t *slot_of(const struct index *index, uint64_t key) {
  const size_t mask = index->slot_count - 1;
  for (size_t at = key * 0x9e3779b97f4a7c15U >> 32;; at++) {
    uint32_t *slot = &index->slots[at & mask];
    if (!*slot || index->entries.items[*slot - 1].key == key) return slot;
  }
}

static void widen(struct index *index) {
  free(index->slots);
  index->slot_count = index->slot_count ? 4 * index->slot_count : 64;
  index->slots = zeroed(index->slot_count, sizeof *index->slots);
  for (uint32_t i = 0; i < index->entries.count; i++)
    if (index->entries.items[i].last) *slot_of(index, index->entries.items[i].key) = i + 1;
}

void index_add(struct index *index, uint64_t key, struct place place) {
  if (2 * index->entries.count >= index->slot_count) widen(index);
  uint32_t *slot = slot_of(index, key);
  APPEND(index->entries, (struct index_entry){key, place, 0, 0});
  struct index_entry *entries = index->entries.items;
  const uint32_t added = (uint32_t)index->entries.count;
  if (*slot)
    entries[entries[*slot - 1].last - 1].next = added;
  else
    *slot = added;
  entries[*slot - 1].last = added;
}

const struct index_entry *index_first(const struct index *index, uint64_t key) {
  const uint32_t first = index->entries.count ? *slot_of(index, key) : 0;
  return first ? &index->entries.items[first - 1] : NULL;
}

void index_free(struct index *index) {
  free(index->entries.items);
  free(index->slots);
  *index = (struct index){0};
}
