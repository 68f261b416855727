/* A late link has a mirror of each __constant__ that lives in another link, and must bring that up
 * to date before a launch. Most kernels read no such constant, and should not pay for it. So the
 * uses are followed backwards here, from the constants to the kernels. */
#include "plan/readers.h"

static uint64_t key_of_place(struct place place) {
  return (place.node->ordinal << 32 | place.symbol) * 0x9e3779b97f4a7c15U;
}

struct search {
  struct index seen;
  place_array todo;
};

static void visit_reader(struct search *search, struct place reader) {
  if (index_first(&search->seen, key_of_place(reader))) return;
  index_add(&search->seen, key_of_place(reader), reader);
  APPEND(search->todo, reader);
}

/* Whatever calls through a pointer may call a function whose address is taken. */
static void visit_indirect_callers(struct search *search, const struct reach *reach) {
  EACH (module, reach->modules)
    if (CODE_IS(*module, CALLS_INDIRECTLY))
      EACH_SYMBOL (each, *module)
        if (!SYMBOL_IS(each, DATA) && !SYMBOL_IS(each, IMPORT)) visit_reader(search, each);
}

key_array readers_of_constants(const struct reach *reach) {
  struct index users = {0};
  struct search search = {0};
  key_array kernels = {0};
  bool has_pointer = false;
  EACH (constant, reach->mirrors) visit_reader(&search, *constant);
  if (search.todo.count)
    EACH (use, reach->uses) index_add(&users, key_of_place(use->used), use->user);
  while (search.todo.count) {
    const struct place reader = search.todo.items[--search.todo.count];
    if (SYMBOL_IS(reader, KERNEL)) APPEND(kernels, place_symbol(reader)->key);
    if (SYMBOL_IS(reader, ADDRESSED) && !has_pointer) visit_indirect_callers(&search, reach);
    has_pointer |= SYMBOL_IS(reader, ADDRESSED);
    EACH_ENTRY (entry, &users, key_of_place(reader)) visit_reader(&search, entry->place);
  }
  index_free(&users);
  index_free(&search.seen);
  RELEASE(search.todo);
  return kernels;
}
