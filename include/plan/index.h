#pragma once

#include "plan/array.h"

#define WHOLE UINT32_MAX

/* A symbol of a module of a binary. The last two may be WHOLE. */
struct place {
  struct node *node;
  uint32_t module, symbol;
};
typedef ARRAY(struct place) place_array;

struct index_entry {
  uint64_t key;
  struct place place;
  uint32_t next, last; /* 1 + the index of an entry with the same key, or 0 */
};

/* Starts zeroed. */
struct index {
  ARRAY(struct index_entry) entries;
  uint32_t *slots;
  size_t slot_count;
};

void index_add(struct index *index, uint64_t key, struct place place);
const struct index_entry *index_first(const struct index *index, uint64_t key);
void index_free(struct index *index);

/* The index must not grow meanwhile. */
#define EACH_ENTRY(entry, index, key)                                    \
  for (const struct index_entry *entry = index_first(index, key); entry; \
       entry = entry->next ? &(index)->entries.items[entry->next - 1] : NULL)
