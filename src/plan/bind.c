/* In `import core; core.run(); import extension`, the link of core has run, and nothing can join
 * it. The extension gets a late link: one of its own, with copies of the code that it needs, in
 * which each variable of core is bound. That is, it stands for the address of the one in use.
 *
 * A __constant__ has no such address. The modules that read a bound one are replaced by their
 * variants: PTX in which it is an ordinary variable. This file decides whether all that works. */
#include "plan/bind.h"

#include "plan/draft.h"
#include "plan/pointers.h"

static struct finding obstacle(enum finding_kind kind, struct place variable, struct place cause) {
  return (struct finding){.kind = kind, .first = variable, .second = cause};
}

/* `binder` is the binary that would ask for the addresses. */
static struct finding obstacle_in_variables(const struct reach *reach, const struct node *binder) {
  EACH (variable, reach->variables) {
    const struct node *lender = variable->node;
    const bool can_ask = lender->link && (lender->cudart == binder->cudart || binder->can_bind);
    if (!CODE_IS(*variable, BORROWED) && !can_ask)
      return obstacle(FINDING_OTHER_CUDART, *variable, *variable);
    /* A borrowed variable is found by its host address. */
    if (variable->symbol == WHOLE ||
        (CODE_IS(*variable, BORROWED) && !place_symbol(*variable)->detail))
      return obstacle(FINDING_CANNOT_BIND, *variable, *variable);
  }
  EACH (member, reach->scope.members)
    if (!(*member)->can_bind)
      return obstacle(FINDING_CANNOT_BIND, reach->variables.items[0], place_of_node(*member));
  return (struct finding){0};
}

static struct place bound_constant(const struct reach *reach) {
  struct place constant = {0};
  EACH (variable, reach->variables)
    if (SYMBOL_IS(*variable, CONSTANT)) constant = *variable;
  return constant;
}

/* `constant` is one that must move to global memory, if any does. */
static struct finding obstacle_in_ptx(const struct reach *reach, struct place constant) {
  EACH (module, reach->modules)
    if (constant.node && CODE_IS(*module, SHARES_CONSTANTS) && !place_code(*module)->variant)
      return obstacle(FINDING_NO_PTX, constant, *module);
  return (struct finding){0};
}

static void add_bindings(struct planned_link *link, const struct reach *reach, bool variants) {
  link->is_late = true;
  link->uses_variants = variants;
  EACH (variable, reach->variables) APPEND(link->bindings, *variable);
}

struct finding bind_late(const struct reach *reach) {
  const struct place first = reach->variables.items[0];
  struct finding problem = obstacle_in_variables(reach, reach->scope.members.items[0]);
  if (problem.kind) return problem;
  const struct ties ties = pointers_across_binding(reach);
  if (ties.lasting.node) return obstacle(FINDING_TIED_FUNCTION, first, ties.lasting);
  EACH (module, reach->modules)
    if (node_is_opaque(module->node)) return obstacle(FINDING_CANNOT_BIND, first, *module);
  const struct place constant = bound_constant(reach).node ? bound_constant(reach) : ties.constant;
  problem = obstacle_in_ptx(reach, constant);
  if (problem.kind) return problem;
  struct planned_link *link = link_of_reach(reach, NULL, &problem);
  if (link) add_bindings(link, reach, constant.node);
  return problem;
}

struct planned_link *bind_without_members(const struct reach *reach, const struct node *binder) {
  const struct place constant = bound_constant(reach);
  if (obstacle_in_variables(reach, binder).kind || obstacle_in_ptx(reach, constant).kind)
    return NULL;
  struct draft draft = {.graph = reach->scope.graph, .reach = reach};
  EACH (module, reach->modules) draft_add(&draft, *module);
  struct planned_link *link = zeroed(1, sizeof *link);
  EACH (module, draft.modules) APPEND(link->modules, *module);
  add_bindings(link, reach, constant.node);
  draft_free(&draft);
  return link;
}
