#include "plan/draft.h"

#include "plan/sharing.h"

static uint64_t id_key(struct place module) { return rdclink_key(place_name(module)); }

/* One definition of a weak symbol stands for all. */
static void index_definitions(struct index *index, struct place module) {
  const bool is_runtime = place_module(module)->flags & RDCLINK_MODULE_DEVRT;
  index_add(index, is_runtime ? KEY_DEVICE_RUNTIME : place_module_key(module), module);
  index_add(index, id_key(module), module);
  EACH_SYMBOL (each, module) {
    const struct rdclink_symbol *symbol = place_symbol(each);
    if ((symbol->flags & RDCLINK_SYMBOL_STRONG) ||
        ((symbol->flags & RDCLINK_SYMBOL_WEAK) && !index_first(index, symbol->key)))
      index_add(index, symbol->key, each);
  }
}

static void index_base(struct planned_link *base) {
  for (; base && base->indexed < base->modules.count; base->indexed++) {
    index_definitions(&base->symbols, base->modules.items[base->indexed]);
    base->constant_size += place_code(base->modules.items[base->indexed])->constant_size;
  }
}

static bool is_live(const struct draft *draft, struct place place) {
  return !draft->walk || walk_uses_state(draft->walk, place) ||
         (draft->base && place.node->link == draft->base);
}

static bool can_be_one_variable(const struct draft *draft, struct place one, struct place other) {
  return (one.node->link && one.node->link == other.node->link) || !is_live(draft, one) ||
         !is_live(draft, other) || sharing_unites(draft->graph, one, other);
}

static enum finding_kind clash_of_modules(const struct draft *draft, struct place one,
                                          struct place other) {
  const uint32_t both = place_module(one)->flags & place_module(other)->flags;
  if (place_module_key(one) != place_module_key(other))
    return both & RDCLINK_MODULE_ADOPTED ? FINDING_NONE : FINDING_DUPLICATE;
  return !(both & RDCLINK_MODULE_STATEFUL) || can_be_one_variable(draft, one, other)
             ? FINDING_NONE
             : FINDING_TWO_COPIES;
}

static enum finding_kind clash_of(const struct draft *draft, struct place one, struct place other) {
  if (one.symbol == WHOLE || other.symbol == WHOLE)
    return one.symbol == other.symbol ? clash_of_modules(draft, one, other) : FINDING_NONE;
  const struct rdclink_symbol *a = place_symbol(one), *b = place_symbol(other);
  if (place_module_key(one) == place_module_key(other)) return FINDING_NONE;
  if (a->flags & b->flags & RDCLINK_SYMBOL_STRONG) return FINDING_DUPLICATE;
  if ((a->flags | b->flags) & RDCLINK_SYMBOL_STATE)
    return can_be_one_variable(draft, one, other) ? FINDING_NONE : FINDING_TWO_COPIES;
  /* Two plugins may each have their own inline function of one name. */
  return a->detail == b->detail || sharing_joins(draft->graph, one.node, other.node) ||
                 (one.node->link && one.node->link == other.node->link)
             ? FINDING_NONE
             : FINDING_DUPLICATE;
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

bool draft_add(struct draft *draft, struct place module) {
  index_base(draft->base);
  if (place_module(module)->flags & RDCLINK_MODULE_DEVRT) return !draft->problem.kind;
  EACH_SYMBOL (each, module)
    if (place_symbol(each)->flags & RDCLINK_SYMBOL_VISIBLE)
      check_key(draft, place_symbol(each)->key, each);
  if (check_key(draft, place_module_key(module), module) ||
      check_key(draft, id_key(module), module))
    return !draft->problem.kind;
  APPEND(draft->modules, module);
  index_definitions(&draft->symbols, module);
  draft->constant_size += place_code(module)->constant_size;
  if (!draft->problem.kind &&
      draft->constant_size + (draft->base ? draft->base->constant_size : 0) > CONSTANT_BANK_SIZE)
    draft->problem.kind = FINDING_FULL_BANK;
  return !draft->problem.kind;
}

void draft_free(struct draft *draft) {
  RELEASE(draft->modules);
  index_free(&draft->symbols);
}

bool link_can_change(const struct load_graph *graph, const struct planned_link *link) {
  return !link->is_late && (!link->real || !graph->is_in_use(link));
}

void link_array_add(link_array *links, struct planned_link *link) {
  EACH (each, *links)
    if (*each == link) return;
  APPEND(*links, link);
}

static void retire(struct load_graph *graph, struct planned_link *old, struct planned_link *heir) {
  if (old->real) APPEND(heir->replaced, old->real);
  EACH (real, old->replaced) APPEND(heir->replaced, *real);
  EACH (member, old->members) (*member)->link = NULL;
  size_t kept = 0;
  EACH (each, graph->changed)
    if (*each != old) graph->changed.items[kept++] = *each;
  graph->changed.count = kept;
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

struct planned_link *draft_commit(struct draft *draft, node_array nodes) {
  struct planned_link *link = link_gather(draft->graph, draft->base, nodes);
  struct place runtime = {0};
  EACH (module, draft->modules) {
    APPEND(link->modules, *module);
    if (!runtime.node && (place_module(*module)->flags & RDCLINK_MODULE_NEEDS_DEVRT))
      runtime = sharing_device_runtime(draft->graph, module->node);
  }
  /* Each toolkit's device runtime has its own id, and the same symbols. */
  if (runtime.node && !index_first(&link->symbols, KEY_DEVICE_RUNTIME))
    APPEND(link->modules, runtime);
  draft_free(draft);
  return link;
}
