/* Follows symbols from some binaries to the code that they need and the variables that they use.
 *
 * Say a plugin's kernel calls scale() of libmath.so, whose module also has a kernel that counts in
 * a variable. A link holds whole modules, and the driver fails if any kernel or variable in them
 * leads to an undefined symbol. So all that the counting kernel calls must be there: it is LINKED.
 * But the plugin never runs that copy of it. Only what the members' own kernels and variables lead
 * to is LIVE, and only a LIVE variable must be the one that everybody else uses. */
#include "plan/reach.h"

#include "plan/rules.h"

enum level { LINKED = 1, LIVE };

struct step {
  struct place place;
  struct place origin; /* the kernel or variable that it started from */
  enum level level;
};

struct walk {
  struct reach reach;
  struct load_graph *graph;
  ARRAY(struct step) steps; /* still to follow */
};

static uint8_t *level_of(const struct reach *reach, struct place place) {
  const struct node *node = place.node;
  const size_t modules = node->table->modules.count;
  uint8_t **levels = &reach->levels[node->ordinal];
  if (!*levels) *levels = zeroed(1 + modules + (node->v2 ? node->v2->symbols.count : 0), 1);
  if (place.module == WHOLE) return *levels;
  return *levels + 1 + (place.symbol == WHOLE ? place.module : modules + place.symbol);
}

bool reach_includes(const struct reach *reach, struct place place) {
  return reach->levels[place.node->ordinal] && *level_of(reach, place) == LIVE;
}

/* Returns whether that is news. */
static bool raise_to(const struct walk *walk, struct place place, enum level level) {
  uint8_t *known = level_of(&walk->reach, place);
  if (*known >= level) return false;
  *known = (uint8_t)level;
  return true;
}

static void add_member(struct walk *walk, struct node *node) {
  if (raise_to(walk, place_of_node(node), LIVE)) APPEND(walk->reach.scope.members, node);
}

static void meet_problem(struct walk *walk, enum finding_kind kind, struct place place,
                         struct place origin) {
  if (walk->reach.problem.kind) return;
  walk->reach.problem = (struct finding){.kind = kind, .first = place};
  walk->reach.culprit = origin;
}

static void step_to(struct walk *walk, struct place place, struct place origin, enum level level) {
  if (raise_to(walk, place, level)) APPEND(walk->steps, (struct step){place, origin, level});
}

static void step_on(struct walk *walk, struct step from, struct place place) {
  if (from.level == LIVE) APPEND(walk->reach.uses, (struct use){from.place, place});
  step_to(walk, place, from.origin, from.level);
}

/* What the driver keeps of a module, whether or not anything names it. */
static bool is_root(struct place symbol) {
  if (SYMBOL_IS(symbol, ADDRESSED)) return true;
  return !SYMBOL_IS(symbol, IMPORT) && (SYMBOL_IS(symbol, KERNEL) || SYMBOL_IS(symbol, DATA));
}

static bool is_omitted(const struct walk *walk, struct place module) {
  EACH (each, walk->reach.scope.omitted)
    if (each->node == module.node && each->module == module.module) return true;
  return false;
}

static void take_module(struct walk *walk, struct place module, struct place origin) {
  if (MODULE_IS(module, DEVRT) || !raise_to(walk, module, LINKED)) return;
  if (MODULE_IS(module, LTO_ONLY)) meet_problem(walk, FINDING_ONLY_LTO, module, origin);
  APPEND(walk->reach.modules, module);
  EACH_SYMBOL (each, module)
    if (is_root(each)) step_to(walk, each, origin, LINKED);
}

static bool can_become_member(const struct scope *scope, const struct node *node) {
  return !scope->is_closed && node_is_unplaced(node) &&
         node->cudart == scope->members.items[0]->cudart;
}

static void use_variable(struct walk *walk, struct place variable, struct place origin) {
  struct node *node = variable.node;
  const bool is_its_own = !place_is_borrowed(variable);
  if (is_its_own && reach_includes(&walk->reach, place_of_node(node))) return;
  if (node->standing == STANDING_REFUSED)
    meet_problem(walk, FINDING_AFTER_REFUSED, variable, origin);
  if (is_its_own && can_become_member(&walk->reach.scope, node))
    add_member(walk, node);
  else
    APPEND(walk->reach.variables, variable);
}

/* A placed binary's variable is the one in its link. A newcomer's may be a copy of such a one. */
static struct place original_of(struct load_graph *graph, struct place variable) {
  if (variable.node->link) return variable;
  struct place original = rules_original(graph, place_of_module(variable));
  if (variable.symbol == WHOLE) return original.node ? original : variable;
  if (original.node) {
    EACH_SYMBOL (each, original)
      if (place_symbol(each)->key == place_symbol(variable)->key) return each;
  } else if (SYMBOL_IS(variable, VISIBLE)) {
    original = rules_original(graph, variable);
  }
  return original.node ? original : variable;
}

static void reach_state(struct walk *walk, struct place variable, struct place origin) {
  raise_to(walk, place_of_module(variable), LIVE);
  use_variable(walk, original_of(walk->graph, variable), origin);
  if (walk->reach.variables.count > walk->reach.copies.count) APPEND(walk->reach.copies, variable);
}

static void take_whole(struct walk *walk, struct node *node, struct place origin) {
  if (node->unreadable) meet_problem(walk, FINDING_UNREADABLE, place_of_node(node), origin);
  if (!node->table) return;
  if (node->changed_library && node_borrows(node))
    meet_problem(walk, FINDING_BORROWED_CHANGED, place_of_node(node), origin);
  EACH_MODULE (module, node) {
    if (!place_has_fatbin(module)) continue;
    const bool was_live = reach_includes(&walk->reach, module);
    take_module(walk, module, origin);
    EACH_SYMBOL (each, module) step_to(walk, each, origin, LIVE);
    if (node_is_opaque(node) && MODULE_IS(module, STATEFUL) && !was_live)
      reach_state(walk, module, origin);
  }
}

/* An image without libraries was linked against none, and one with its own cudart was left out. */
static bool may_use(const struct node *user, const struct node *dependency) {
  if (user == dependency) return true;
  if (node_image_stands_alone(user)) return false;
  return node_reaches(user, dependency) &&
         (dependency->cudart == user->cudart || !node_image(dependency));
}

static void take_with_dependencies(struct walk *walk, const struct node *user,
                                   struct place origin) {
  EACH (node, walk->graph->nodes)
    if (may_use(user, *node)) take_whole(walk, *node, origin);
}

/* Returns whether a binary with unknown symbols may define the import. Dependencies come first. */
static bool take_opaque_definers(struct walk *walk, struct step import) {
  const struct node *user = import.place.node;
  bool has_dependency = false, found = false;
  EACH (node, walk->graph->opaque) has_dependency |= node_reaches(user, *node);
  EACH (node, walk->graph->opaque) {
    if (has_dependency ? !node_reaches(user, *node) : !rules_offer(walk->graph, *node, user))
      continue;
    take_with_dependencies(walk, *node, import.origin);
    found = true;
  }
  return found;
}

static void follow_import(struct walk *walk, struct step step) {
  const struct place found = rules_resolve(walk->graph, step.place, step.origin.node);
  if (walk->reach.scope.is_sealed && found.node != step.place.node) return;
  if (!found.node && (take_opaque_definers(walk, step) || SYMBOL_IS(step.place, RESERVED))) return;
  if (found.node && !is_omitted(walk, found))
    step_on(walk, step, found);
  else
    meet_problem(walk, FINDING_UNDEFINED, step.place, step.origin);
}

static void follow_definition(struct walk *walk, struct step step) {
  const struct place place = step.place;
  take_module(walk, place_of_module(place), step.origin);
  if (step.level == LIVE && rules_is_state(walk->graph, place))
    reach_state(walk, place, step.origin);
  if (step.level == LIVE && place_calls_indirectly(place)) walk->reach.calls_indirectly = true;
  const struct place strong =
      SYMBOL_IS(place, WEAK) ? rules_override(walk->graph, place) : (struct place){0};
  if (strong.node) step_on(walk, step, strong);
  EACH_USED (used, place) step_on(walk, step, used);
}

static void follow_all(struct walk *walk) {
  while (walk->steps.count) {
    const struct step step = walk->steps.items[--walk->steps.count];
    (SYMBOL_IS(step.place, IMPORT) ? follow_import : follow_definition)(walk, step);
  }
}

/* A binary may have pulled in the host half of a module whose code only a dependency holds. */
static void start_from(struct walk *walk, struct node *member) {
  const struct place whole = place_of_node(member);
  EACH_MODULE (own, member) {
    const struct place module = rules_fatbin(walk->graph, own);
    if (!module.node || place_registers_elsewhere(own) || is_omitted(walk, own)) continue;
    EACH_SYMBOL (each, module)
      if (is_root(each)) step_to(walk, each, module.node == member ? each : whole, LIVE);
    take_module(walk, module, whole);
  }
  EACH (node, walk->graph->opaque)
    if (may_use(member, *node)) take_with_dependencies(walk, *node, whole);
}

static struct walk walk_begin(struct scope scope) {
  struct walk walk = {.graph = scope.graph, .reach.scope = scope};
  rules_prepare(scope.graph);
  walk.reach.levels = (uint8_t **)zeroed(scope.graph->nodes.count, sizeof(uint8_t *));
  walk.reach.scope.members = (node_array){0};
  EACH (node, scope.members) add_member(&walk, *node);
  EACH (each, scope.also) step_to(&walk, *each, *each, LIVE);
  return walk;
}

static struct reach walk_end(struct walk *walk) {
  follow_all(walk);
  RELEASE(walk->steps);
  return walk->reach;
}

struct reach reach_of_members(struct scope scope) {
  struct walk walk = walk_begin(scope);
  for (size_t i = 0; i < walk.reach.scope.members.count; i++) {
    start_from(&walk, walk.reach.scope.members.items[i]);
    follow_all(&walk);
  }
  /* The linker gives a kernel registers only for the pointers' targets that are in its link. */
  if (!scope.members.count) return walk_end(&walk);
  struct node *first = scope.members.items[0];
  EACH_ENTRY (entry, &scope.graph->symbols, KEY_TAKES_ADDRESSES)
    if (walk.reach.calls_indirectly && node_reaches(first, entry->place.node))
      take_module(&walk, entry->place, place_of_node(first));
  return walk_end(&walk);
}

struct reach reach_of_symbols(struct scope scope, place_array symbols) {
  scope.also = symbols;
  struct walk walk = walk_begin(scope);
  return walk_end(&walk);
}

struct reach reach_of_offer(struct load_graph *graph, struct node *node) {
  struct walk walk = walk_begin((struct scope){.graph = graph, .is_closed = true});
  take_with_dependencies(&walk, node, place_of_node(node));
  return walk_end(&walk);
}

void reach_free(struct reach *reach) {
  for (size_t i = 0; i < reach->scope.graph->nodes.count; i++) free(reach->levels[i]);
  free((void *)reach->levels);
  RELEASE(reach->scope.members);
  RELEASE(reach->modules);
  RELEASE(reach->variables);
  RELEASE(reach->copies);
  RELEASE(reach->uses);
}
