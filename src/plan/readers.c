/* Follows the uses backwards, to the kernels. Only one that can read a mirrored constant has to
 * wait for a refresh, and only one that calls through a pointer has to move to a successor. */
#include "plan/readers.h"

static uint64_t key_of_place(struct place place) {
  return (place.node->ordinal << 32 | place.symbol) * 0x9e3779b97f4a7c15U;
}

struct search {
  struct index seen;
  place_array todo;
  bool has_callers; /* all that call through pointers have been visited */
};

static void visit_user(struct search *search, struct place user) {
  if (index_first(&search->seen, key_of_place(user))) return;
  index_add(&search->seen, key_of_place(user), user);
  APPEND(search->todo, user);
}

static void visit_indirect_callers(struct search *search, const struct reach *reach) {
  if (search->has_callers) return;
  search->has_callers = true;
  EACH (module, reach->modules)
    if (CODE_IS(*module, CALLS_INDIRECTLY))
      EACH_SYMBOL (each, *module)
        if (place_calls_indirectly(each) && reach_includes(reach, each)) visit_user(search, each);
}

/* A kernel that only makes an object names its vtable, and runs none of the functions in it. */
static place_array kernels_behind(struct search *search, const struct reach *reach) {
  struct index users = {0};
  place_array kernels = {0};
  if (search->todo.count)
    EACH (use, reach->uses)
      if (!SYMBOL_IS(use->user, VTABLE)) index_add(&users, key_of_place(use->used), use->user);
  while (search->todo.count) {
    const struct place used = search->todo.items[--search->todo.count];
    if (SYMBOL_IS(used, KERNEL) && !SYMBOL_IS(used, IMPORT)) APPEND(kernels, used);
    if (SYMBOL_IS(used, ADDRESSED)) visit_indirect_callers(search, reach);
    EACH_ENTRY (entry, &users, key_of_place(used)) visit_user(search, entry->place);
  }
  index_free(&users);
  index_free(&search->seen);
  RELEASE(search->todo);
  return kernels;
}

key_array readers_of_constants(const struct reach *reach) {
  struct search search = {0};
  key_array keys = {0};
  EACH (copy, reach->copies)
    if (copy->symbol != WHOLE && SYMBOL_IS(*copy, CONSTANT)) visit_user(&search, *copy);
  place_array kernels = kernels_behind(&search, reach);
  EACH (kernel, kernels) APPEND(keys, place_symbol(*kernel)->key);
  RELEASE(kernels);
  return keys;
}

place_array callers_of_pointers(const struct reach *reach) {
  struct search search = {0};
  visit_indirect_callers(&search, reach);
  return kernels_behind(&search, reach);
}
