/* The driver links at the first launch, and if that fails, every kernel of the link fails with no
 * explanation. Two plugins that each define `step()` would take the library below them down too.
 *
 * So a link is first a draft. Each module that is added is held against those already there, for
 * a name defined twice, two variables that must stay two, and room in the constant bank. A draft
 * with a problem is dropped, and leaves the graph as it was. */
#include "plan/draft.h"

#include "plan/bank.h"
#include "plan/rules.h"

static uint64_t id_key(struct place module) { return rdclink_key(place_name(module)); }

/* One definition of a weak symbol stands for all. */
static void note_module(struct index *index, struct bank *bank, struct place module) {
  bank_add_module(bank, module);
  index_add(index, MODULE_IS(module, DEVRT) ? KEY_DEVICE_RUNTIME : place_module_key(module),
            module);
  index_add(index, id_key(module), module);
  EACH_SYMBOL (each, module) {
    const uint64_t key = place_symbol(each)->key;
    if (SYMBOL_IS(each, STRONG) || (SYMBOL_IS(each, WEAK) && !index_first(index, key)))
      index_add(index, key, each);
  }
}

static bool has_used_variables(const struct draft *draft, struct place place) {
  if (draft->base && place.node->link == draft->base) return true;
  return !draft->reach || reach_includes(draft->reach, place);
}

/* A plugin shares nothing with its program, but both may share with one library. */
static bool meet_in_original(struct load_graph *graph, struct place copy, struct place other) {
  const struct place original = rules_original(graph, copy);
  return original.node && rules_may_merge_variables(graph, original, other);
}

/* A linker makes one variable of two copies. That is harmless if nothing uses one of them. */
static enum finding_kind clash_of_copies(const struct draft *draft, struct place one,
                                         struct place other) {
  if (!has_used_variables(draft, one) || !has_used_variables(draft, other)) return FINDING_NONE;
  const bool are_one = rules_may_merge_variables(draft->graph, one, other) ||
                       meet_in_original(draft->graph, one, other) ||
                       meet_in_original(draft->graph, other, one);
  return are_one ? FINDING_NONE : FINDING_TWO_COPIES;
}

/* They have the same code, or the same id. */
static enum finding_kind clash_of_modules(const struct draft *draft, struct place one,
                                          struct place other) {
  const uint32_t both = place_module(one)->flags & place_module(other)->flags;
  if (place_module_key(one) != place_module_key(other))
    return both & RDCLINK_MODULE_ADOPTED ? FINDING_NONE : FINDING_DUPLICATE;
  return both & RDCLINK_MODULE_STATEFUL ? clash_of_copies(draft, one, other) : FINDING_NONE;
}

static enum finding_kind clash_of(const struct draft *draft, struct place one, struct place other) {
  if (one.symbol == WHOLE || other.symbol == WHOLE)
    return one.symbol == other.symbol ? clash_of_modules(draft, one, other) : FINDING_NONE;
  if (place_module_key(one) == place_module_key(other)) return FINDING_NONE;
  if (SYMBOL_IS(one, STRONG) && SYMBOL_IS(other, STRONG)) return FINDING_DUPLICATE;
  if (SYMBOL_IS(one, STATE) || SYMBOL_IS(other, STATE)) return clash_of_copies(draft, one, other);
  /* Two plugins may each have their own inline function of one name. */
  const bool have_one_body = place_symbol(one)->detail == place_symbol(other)->detail;
  if (have_one_body) return FINDING_NONE;
  return rules_may_merge_code(draft->graph, one, other) ? FINDING_NONE : FINDING_DUPLICATE;
}

/* Returns whether the key is known. */
static bool check_key(struct draft *draft, uint64_t key, struct place place) {
  const struct index *indices[] = {&draft->symbols, draft->base ? &draft->base->symbols : NULL};
  bool known = false;
  for (size_t i = 0; i < 2 && indices[i]; i++)
    EACH_ENTRY (entry, indices[i], key) {
      const enum finding_kind kind = clash_of(draft, entry->place, place);
      if (kind && !draft->problem.kind)
        draft->problem = (struct finding){.kind = kind, .first = entry->place, .second = place};
      known = true;
    }
  return known;
}

void draft_add(struct draft *draft, struct place module) {
  struct planned_link *base = draft->base;
  for (; base && base->indexed < base->modules.count; base->indexed++)
    note_module(&base->symbols, &base->bank, base->modules.items[base->indexed]);
  draft->bank.below = base ? &base->bank : NULL;
  if (MODULE_IS(module, DEVRT)) return;
  EACH_SYMBOL (each, module)
    if (SYMBOL_IS(each, VISIBLE)) check_key(draft, place_symbol(each)->key, each);
  if (check_key(draft, place_module_key(module), module) ||
      check_key(draft, id_key(module), module))
    return;
  APPEND(draft->modules, module);
  note_module(&draft->symbols, &draft->bank, module);
  if (!draft->problem.kind && bank_is_full(&draft->bank)) draft->problem.kind = FINDING_FULL_BANK;
}

void draft_free(struct draft *draft) {
  RELEASE(draft->modules);
  index_free(&draft->symbols);
  index_free(&draft->bank.counted);
}

bool link_can_change(const struct load_graph *graph, const struct planned_link *link) {
  return !link->is_late && (!link->real || !graph->is_in_use(link));
}

static void retire(struct load_graph *graph, struct planned_link *old, struct planned_link *heir) {
  if (old->real) APPEND(heir->replaced, old->real);
  EACH (real, old->replaced) APPEND(heir->replaced, *real);
  EACH (member, old->members) (*member)->link = NULL;
  KEEP(each, graph->changed, *each != old);
  planned_link_free(old);
}

struct planned_link *link_gather(struct load_graph *graph, struct planned_link *link,
                                 node_array nodes) {
  if (!link) link = zeroed(1, sizeof *link);
  if (!link->changed) {
    link->changed = true;
    link->old_members = link->members.count;
    link->old_modules = link->modules.count;
    APPEND(graph->changed, link);
  }
  EACH (node, nodes) {
    if ((*node)->link == link) continue;
    if ((*node)->link) retire(graph, (*node)->link, link);
    graph_place(graph, *node, link);
  }
  return link;
}

void link_give_up(struct load_graph *graph, struct planned_link *link) {
  EACH (member, link->members) {
    (*member)->link = NULL;
    (*member)->standing = STANDING_REFUSED;
    graph->placed--;
  }
  KEEP(each, graph->changed, *each != link);
  planned_link_free(link);
}

void draft_move(struct draft *draft, struct planned_link *link) {
  struct place runtime = {0};
  EACH (module, draft->modules) {
    APPEND(link->modules, *module);
    if (!runtime.node && MODULE_IS(*module, NEEDS_DEVRT))
      runtime = rules_device_runtime(draft->graph, module->node);
  }
  /* Each toolkit's device runtime has its own id, and the same symbols. */
  if (runtime.node && !index_first(&link->symbols, KEY_DEVICE_RUNTIME))
    APPEND(link->modules, runtime);
  draft_free(draft);
}

struct planned_link *draft_commit(struct draft *draft, node_array nodes) {
  if (draft->problem.kind) {
    draft_free(draft);
    return NULL;
  }
  struct planned_link *link = link_gather(draft->graph, draft->base, nodes);
  draft_move(draft, link);
  return link;
}

struct planned_link *link_of_reach(const struct reach *reach, struct planned_link *base,
                                   struct finding *problem) {
  struct draft draft = {.graph = reach->scope.graph, .base = base, .reach = reach};
  EACH (module, reach->modules) draft_add(&draft, *module);
  *problem = draft.problem;
  struct planned_link *link = draft_commit(&draft, reach->scope.members);
  if (link) link->is_open = true;
  return link;
}
