/* A link holds whole modules, so it has more code than its members run. The driver keeps every
 * kernel and variable of a module, and fails if they lead to an undefined symbol: that code is
 * LINKED. Only what the members' own kernels and variables lead to is LIVE, and only a LIVE
 * variable must be the one that everybody else uses. Any other is a dead copy, and harmless. */
#include "plan/walk.h"

#include "plan/sharing.h"

enum level { LINKED = 1, LIVE };

bool walk_has_member(const struct walk *walk, const struct node *node) {
  return node->unit_mark == walk->stamp;
}

static uint32_t *mark_of(struct place place) {
  return &place.node
              ->marks[place.symbol == WHOLE ? place.module
                                            : place.node->table->modules.count + place.symbol];
}

/* Returns whether that is news. */
static bool raise_to(const struct walk *walk, struct place place, uint32_t level) {
  uint32_t *mark = mark_of(place);
  if (*mark >= walk->stamp + level) return false;
  *mark = walk->stamp + level;
  return true;
}

static struct place module_of(struct place place) {
  return (struct place){place.node, place.module, WHOLE};
}

bool walk_reaches(const struct walk *walk, struct place symbol) {
  return *mark_of(symbol) == walk->stamp + LIVE;
}

bool walk_uses_state(const struct walk *walk, struct place module) {
  return walk_reaches(walk, module_of(module));
}

static void meet_problem(struct walk *walk, enum finding_kind kind, struct place place,
                         struct place origin) {
  if (walk->problem.kind) return;
  walk->problem = (struct finding){.kind = kind, .first = place};
  walk->culprit = origin;
}

static void step_to(struct walk *walk, struct place place, struct place origin, uint32_t level) {
  if (raise_to(walk, place, level)) APPEND(walk->steps, (struct step){place, origin, level});
}

static void step_to_roots(struct walk *walk, struct place module, const struct place *origin,
                          uint32_t level) {
  const uint32_t roots = RDCLINK_SYMBOL_KERNEL | RDCLINK_SYMBOL_DATA | RDCLINK_SYMBOL_ADDRESSED;
  EACH_SYMBOL (each, module) {
    const uint32_t flags = place_symbol(each)->flags;
    if ((flags & roots) && (!(flags & RDCLINK_SYMBOL_IMPORT) || (flags & RDCLINK_SYMBOL_ADDRESSED)))
      step_to(walk, each, origin ? *origin : each, level);
  }
}

static bool is_omitted(const struct walk *walk, struct place module) {
  EACH (each, walk->omitted)
    if (each->node == module.node && each->module == module.module) return true;
  return false;
}

static void take_module(struct walk *walk, struct place module, struct place origin) {
  if ((place_module(module)->flags & RDCLINK_MODULE_DEVRT) || !raise_to(walk, module, LINKED))
    return;
  if (place_module(module)->flags & RDCLINK_MODULE_LTO_ONLY)
    meet_problem(walk, FINDING_ONLY_LTO, module, origin);
  APPEND(walk->modules, module);
  step_to_roots(walk, module, &origin, LINKED);
}

static void use_variable(struct walk *walk, struct place variable, struct place origin) {
  struct node *node = variable.node;
  const bool borrowed =
      variable.module != WHOLE && (place_code(variable)->flags & RDCLINK_CODE_BORROWED);
  if (walk_has_member(walk, node) && !borrowed) return;
  if (node->standing == STANDING_REFUSED)
    meet_problem(walk, FINDING_AFTER_REFUSED, variable, origin);
  if (!borrowed && node_is_unplaced(node) && !walk->unit_is_closed &&
      node->cudart == walk->unit.items[0]->cudart) {
    node->unit_mark = walk->stamp;
    APPEND(walk->unit, node);
  } else {
    APPEND(walk->variables, variable);
  }
}

static struct place same_symbol_in(struct place module, struct place variable) {
  EACH_SYMBOL (each, module)
    if (variable.symbol != WHOLE && place_symbol(each)->key == place_symbol(variable)->key)
      return each;
  return module;
}

/* The variable of a binary that has a link is the one in that link. A newcomer's may be a copy. */
static void reach_state(struct walk *walk, struct place variable, struct place origin) {
  raise_to(walk, module_of(variable), LIVE);
  struct place original = {0};
  if (!variable.node->link) {
    original = sharing_original(walk->graph, module_of(variable));
    if (original.node)
      original = same_symbol_in(original, variable);
    else if (variable.symbol != WHOLE && (place_symbol(variable)->flags & RDCLINK_SYMBOL_VISIBLE))
      original = sharing_original(walk->graph, variable);
  }
  use_variable(walk, original.node ? original : variable, origin);
}

static void take_whole(struct walk *walk, struct node *node, struct place origin) {
  if (node->unreadable)
    meet_problem(walk, FINDING_UNREADABLE, (struct place){node, WHOLE, WHOLE}, origin);
  if (!node->table) return;
  if (node->changed_library && node->v2 && (node->v2->flags & RDCLINK_TABLE_BORROWS))
    meet_problem(walk, FINDING_BORROWED_CHANGED, (struct place){node, WHOLE, WHOLE}, origin);
  EACH_MODULE (module, node) {
    if (!place_has_fatbin(module) || (node_is_opaque(node) && walk_uses_state(walk, module)))
      continue;
    take_module(walk, module, origin);
    EACH_SYMBOL (each, module) step_to(walk, each, origin, LIVE);
    if (node_is_opaque(node) && (place_module(module)->flags & RDCLINK_MODULE_STATEFUL))
      reach_state(walk, module, origin);
  }
}

/* An image without libraries was linked against none, and one with its own cudart was left out. */
static bool may_use(const struct node *user, const struct node *dependency) {
  const struct rdclink_image *image = node_image(user);
  if (user == dependency) return true;
  if (image && !image->libraries.count && !node_has_flag(user, RDCLINK_TABLE_FOREIGN)) return false;
  return node_reaches(user, dependency) &&
         (dependency->cudart == user->cudart || !node_image(dependency));
}

static void take_opaque(struct walk *walk, const struct node *opaque, struct place origin) {
  EACH (node, walk->graph->nodes)
    if (may_use(opaque, *node)) take_whole(walk, *node, origin);
}

/* Returns whether a binary with unknown symbols may define it. */
static bool try_opaque(struct walk *walk, struct step step) {
  bool found = false;
  EACH (node, walk->graph->opaque)
    if (node_reaches(step.place.node, *node)) {
      take_opaque(walk, *node, step.origin);
      found = true;
    }
  if (found) return true;
  EACH (node, walk->graph->opaque)
    if (sharing_offers(walk->graph, *node, step.place.node)) {
      take_opaque(walk, *node, step.origin);
      found = true;
    }
  return found;
}

static void follow_import(struct walk *walk, struct step step) {
  const struct place found = sharing_resolve(walk->graph, step.place, step.origin.node);
  if (found.node && !is_omitted(walk, found))
    step_to(walk, found, step.origin, step.level);
  else if (found.node || (!try_opaque(walk, step) &&
                          !(place_symbol(step.place)->flags & RDCLINK_SYMBOL_RESERVED)))
    meet_problem(walk, FINDING_UNDEFINED, step.place, step.origin);
}

static void follow(struct walk *walk, struct step step) {
  const struct place place = step.place;
  const struct rdclink_table_v2 *v2 = place.node->v2;
  const struct rdclink_symbol *symbol = place_symbol(place);
  if (symbol->flags & RDCLINK_SYMBOL_IMPORT) {
    follow_import(walk, step);
    return;
  }
  take_module(walk, module_of(place), step.origin);
  if (step.level == LIVE && (symbol->flags & RDCLINK_SYMBOL_STATE))
    reach_state(walk, place, step.origin);
  if (step.level == LIVE && (place_code(place)->flags & RDCLINK_CODE_CALLS_INDIRECTLY))
    walk->calls_indirectly = true;
  const struct place strong = symbol->flags & RDCLINK_SYMBOL_WEAK
                                  ? sharing_override(walk->graph, place)
                                  : (struct place){0};
  if (strong.node) step_to(walk, strong, step.origin, step.level);
  const uint32_t *uses = table_part(&v2->base, v2->uses.first);
  const uint32_t end = place.symbol + 1 < v2->symbols.count ? symbol[1].first_use : v2->uses.count;
  for (uint32_t use = symbol->first_use; use < end; use++)
    step_to(walk, (struct place){place.node, place.module, uses[use]}, step.origin, step.level);
}

static void follow_all(struct walk *walk) {
  while (walk->steps.count) follow(walk, walk->steps.items[--walk->steps.count]);
}

/* A binary may have pulled in the host half of a module whose code only a dependency holds. */
static void start_from(struct walk *walk, struct node *member) {
  const struct place whole = {member, WHOLE, WHOLE};
  EACH_MODULE (own, member) {
    const struct place module = sharing_fatbin(walk->graph, own);
    const bool only_lent = place_module(own)->flags & RDCLINK_MODULE_COPIED;
    if (!module.node || only_lent || is_omitted(walk, own)) continue;
    step_to_roots(walk, module, module.node == member ? NULL : &whole, LIVE);
    take_module(walk, module, whole);
  }
  EACH (node, walk->graph->opaque)
    if (may_use(member, *node)) take_opaque(walk, *node, whole);
}

static void begin(struct walk *walk) {
  sharing_prepare(walk->graph);
  walk->stamp = graph_new_stamp(walk->graph);
  walk->modules.count = walk->variables.count = 0;
  walk->problem = (struct finding){0};
  walk->calls_indirectly = false;
  EACH (node, walk->unit) (*node)->unit_mark = walk->stamp;
}

/* The linker gives a kernel registers for the functions that its pointers may lead to. */
static void take_pointer_targets(struct walk *walk) {
  struct node *member = walk->unit.items[0];
  EACH_ENTRY (entry, &walk->graph->symbols, KEY_TAKES_ADDRESSES)
    if (node_reaches(member, entry->place.node))
      take_module(walk, entry->place, (struct place){member, WHOLE, WHOLE});
  follow_all(walk);
}

void walk_run(struct walk *walk) {
  begin(walk);
  for (size_t i = 0; i < walk->unit.count; i++) {
    start_from(walk, walk->unit.items[i]);
    follow_all(walk);
  }
  if (walk->calls_indirectly) take_pointer_targets(walk);
}

place_array walk_from(struct load_graph *graph, node_array nodes, place_array symbols) {
  struct walk walk = {.graph = graph, .unit = nodes, .unit_is_closed = true};
  begin(&walk);
  EACH (each, symbols) step_to(&walk, *each, *each, LIVE);
  follow_all(&walk);
  place_array reached = {0};
  EACH (module, walk.modules)
    EACH_SYMBOL (each, *module)
      if (walk_reaches(&walk, each) && !(place_symbol(each)->flags & RDCLINK_SYMBOL_IMPORT))
        APPEND(reached, each);
  walk.unit = (node_array){0};
  walk_free(&walk);
  return reached;
}

void walk_offer(struct walk *walk, struct node *node) {
  walk->unit_is_closed = true;
  begin(walk);
  EACH (each, walk->graph->nodes)
    if (may_use(node, *each)) take_whole(walk, *each, (struct place){node, WHOLE, WHOLE});
  follow_all(walk);
}

void walk_free(struct walk *walk) {
  RELEASE(walk->unit);
  RELEASE(walk->omitted);
  RELEASE(walk->modules);
  RELEASE(walk->variables);
  RELEASE(walk->steps);
}
