/* In `import core; core.run(); import extension`, the link of core has run, and nothing can join
 * it. The extension gets a late link: one of its own, with copies of the code that it needs, in
 * which each variable of core is bound. That is, it stands for the address of the one in use.
 *
 * A __constant__ has no such address. The late link keeps a mirror of it, a copy that is refreshed
 * before each launch. The code is the extension's image if that fits, and otherwise the driver
 * links it. This file decides whether all that works. */
#include "plan/bind.h"

#include "plan/aliases.h"
#include "plan/readers.h"

static struct finding obstacle(enum finding_kind kind, struct place variable, struct place cause) {
  return (struct finding){.kind = kind, .first = variable, .second = cause};
}

static bool has_mirrors(const struct node *node) {
  return node_has_v2_flag(node, RDCLINK_TABLE_MIRRORS);
}

/* `binder` is the binary that would ask for the address. */
static struct finding obstacle_in_variable(struct place variable, const struct node *binder) {
  const struct node *lender = variable.node;
  const bool is_borrowed = place_is_borrowed(variable);
  const bool can_ask = lender->link && (lender->cudart == binder->cudart || binder->can_bind);
  if (!is_borrowed && !can_ask) return obstacle(FINDING_OTHER_CUDART, variable, variable);
  if (variable.symbol == WHOLE && !place_outline(variable))
    return obstacle(FINDING_UNKNOWN_CODE, variable, variable);
  /* A borrowed variable is found by its host address. */
  if (is_borrowed && (variable.symbol == WHOLE || !place_symbol(variable)->detail))
    return obstacle(FINDING_HIDDEN, variable, variable);
  return (struct finding){0};
}

static struct finding obstacle_in_variables(const struct reach *reach, const struct node *binder) {
  EACH (variable, reach->variables) {
    const struct finding problem = obstacle_in_variable(*variable, binder);
    if (problem.kind) return problem;
  }
  return (struct finding){0};
}

bool bind_needs_mirror(const struct reach *reach) {
  EACH (variable, reach->variables)
    if (variable->symbol == WHOLE || SYMBOL_IS(*variable, CONSTANT)) return true;
  return false;
}

static struct finding obstacle_to_binding(const struct reach *reach) {
  const struct place first = reach->variables.items[0];
  const struct finding problem = obstacle_in_variables(reach, reach->scope.members.items[0]);
  if (problem.kind) return problem;
  EACH (member, reach->scope.members) {
    if (!(*member)->can_bind) return obstacle(FINDING_CANNOT_BIND, first, place_of_node(*member));
    if (!has_mirrors(*member) && bind_needs_mirror(reach))
      return obstacle(FINDING_NO_MIRRORS, first, place_of_node(*member));
  }
  return (struct finding){0};
}

/* Of a module whose uses are unknown, every variable is bound. */
static void add_bindings(struct planned_link *link, const struct reach *reach) {
  link->is_late = true;
  EACH (variable, reach->variables) {
    if (variable->symbol != WHOLE) {
      APPEND(link->bindings, *variable);
      continue;
    }
    const struct rdclink_code *outline = place_outline(*variable);
    for (uint32_t i = 0; i < outline->symbol_count; i++) {
      const struct place each = {variable->node, variable->module, outline->first_symbol + i};
      if (SYMBOL_IS(each, STATE)) APPEND(link->bindings, each);
    }
  }
  EACH (module, reach->modules) link->all_read_constants |= node_is_opaque(module->node);
  link->readers = readers_of_constants(reach);
}

struct finding bind_late(const struct reach *reach) {
  struct finding problem = obstacle_to_binding(reach);
  if (problem.kind) return problem;
  EACH (module, reach->modules)
    if (node_is_opaque(module->node))
      return obstacle(FINDING_UNKNOWN_CODE, reach->variables.items[0], *module);
  struct planned_link *link = link_of_reach(reach, NULL, &problem);
  if (link) add_bindings(link, reach);
  return problem;
}

/* Device LTO may have put a variable's first value in place of its reads. */
static bool has_bindable_image(const struct node *holder) {
  return !node_has_v2_flag(holder, RDCLINK_TABLE_LTO_IMAGE) ||
         node_has_v2_flag(holder, RDCLINK_TABLE_UNFOLDED);
}

/* The image has linked, whatever the driver would make of its modules. */
static bool stops_image(enum finding_kind kind) {
  return kind && kind != FINDING_ONLY_LTO && kind != FINDING_UNDEFINED;
}

bool bind_image(const struct reach *reach, struct node *holder) {
  if (!reach->variables.count || stops_image(reach->problem.kind)) return false;
  if (!has_bindable_image(holder) || !has_mirrors(reach->scope.members.items[0])) return false;
  if (obstacle_to_binding(reach).kind) return false;
  /* The driver links the modules on a GPU that the image has no code for. */
  struct draft draft = {.graph = reach->scope.graph, .reach = reach};
  EACH (module, reach->modules) draft_add(&draft, *module);
  if (draft.problem.kind != FINDING_TWO_COPIES) draft.problem.kind = FINDING_NONE;
  struct planned_link *link = draft_commit(&draft, reach->scope.members);
  if (!link) return false;
  add_bindings(link, reach);
  link->image_of = holder;
  return true;
}

static struct planned_link *link_without_members(struct draft *draft) {
  struct planned_link *link = zeroed(1, sizeof *link);
  draft_move(draft, link);
  return link;
}

struct planned_link *bind_successor(const struct reach *reach, const struct node *binder,
                                    node_array circle, struct finding *problem) {
  *problem = reach->problem.kind ? reach->problem : obstacle_in_variables(reach, binder);
  if (problem->kind) return NULL;
  struct draft draft = {.graph = reach->scope.graph, .reach = reach};
  EACH (module, reach->modules) draft_add(&draft, *module);
  const bool has_namesakes =
      draft.problem.kind == FINDING_TWO_COPIES || draft.problem.kind == FINDING_DUPLICATE;
  const alias_array aliases = has_namesakes ? aliases_draft(&draft, circle) : (alias_array){0};
  *problem = draft.problem;
  struct planned_link *link = reach->scope.members.count || problem->kind
                                  ? draft_commit(&draft, reach->scope.members)
                                  : link_without_members(&draft);
  if (!link) return NULL;
  add_bindings(link, reach);
  link->is_successor = true;
  link->aliases = aliases;
  return link;
}

struct planned_link *bind_without_members(const struct reach *reach, const struct node *binder) {
  if (reach->problem.kind == FINDING_ONLY_LTO) return NULL;
  if (obstacle_in_variables(reach, binder).kind) return NULL;
  if (!has_mirrors(binder) && bind_needs_mirror(reach)) return NULL;
  struct draft draft = {.graph = reach->scope.graph, .reach = reach};
  EACH (module, reach->modules) draft_add(&draft, *module);
  struct planned_link *link = link_without_members(&draft);
  add_bindings(link, reach);
  return link;
}
