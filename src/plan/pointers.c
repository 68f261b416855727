/* A function's address works throughout its context. But the function runs with the constant bank
 * and the shared memory of the kernel that calls it, and those are laid out by that kernel's link:
 *
 *   __constant__ int table[2] = {3, 42};  __device__ int look(int at) { return table[at]; }
 *
 * Called through a pointer by a kernel of another link, look(1) reads whatever that link has at the
 * offset of `table`. Such a function is tied to its link. This file finds the ties. */
#include "plan/pointers.h"

/* Of these functions, and of those that they call. It takes over the array. */
static struct place tie_of(struct load_graph *graph, node_array members, place_array functions) {
  struct place tie = {0};
  if (!functions.count) return tie;
  struct reach reach =
      reach_of_symbols((struct scope){graph, members, .is_closed = true}, functions);
  EACH (module, reach.modules)
    EACH_SYMBOL (each, *module) {
      if (!reach_includes(&reach, each) || SYMBOL_IS(each, IMPORT)) continue;
      if (SYMBOL_IS(each, CONSTANT) || SYMBOL_IS(each, OWN_LINK)) tie = each;
    }
  reach_free(&reach);
  RELEASE(functions);
  return tie;
}

/* Whether a module whose uses are unknown may do this. */
static bool opaque_module_may(struct place module, uint32_t flag) {
  if (!node_is_opaque(module.node) || MODULE_IS(module, DEVRT)) return false;
  return !place_outline(module) || (place_outline(module)->flags & flag);
}

static bool may_call_indirectly(struct place module) {
  return CODE_IS(module, CALLS_INDIRECTLY) ||
         opaque_module_may(module, RDCLINK_CODE_CALLS_INDIRECTLY);
}

struct place pointers_tie_of(struct load_graph *graph, struct node *node) {
  EACH_MODULE (module, node)
    if (opaque_module_may(module, RDCLINK_CODE_TAKES_ADDRESSES)) return module;
  place_array functions = {0};
  if (node_code_flags(node) & RDCLINK_CODE_TAKES_ADDRESSES)
    EACH_MODULE (module, node)
      EACH_SYMBOL (each, module)
        if (SYMBOL_IS(each, ADDRESSED)) APPEND(functions, each);
  return tie_of(graph, node->link->members, functions);
}

/* A link that was made before the graph was drawn may list only its members. */
static bool calls_indirectly(const struct planned_link *link) {
  EACH (module, link->modules)
    if (may_call_indirectly(*module)) return true;
  EACH (member, link->members)
    EACH_MODULE (module, *member)
      if (may_call_indirectly(module)) return true;
  return false;
}

static struct place tie_of_newcomers(const struct reach *reach) {
  EACH (module, reach->modules)
    if (opaque_module_may(*module, RDCLINK_CODE_TAKES_ADDRESSES)) return *module;
  place_array functions = {0};
  EACH (module, reach->modules)
    EACH_SYMBOL (each, *module)
      if (SYMBOL_IS(each, ADDRESSED) && reach_includes(reach, each)) APPEND(functions, each);
  return tie_of(reach->scope.graph, reach->scope.members, functions);
}

/* A pointer can pass through any bound variable, in either direction. */
struct place pointers_across_binding(const struct reach *reach) {
  link_array lenders = {0};
  EACH (variable, reach->variables)
    if (variable->node->link) links_add_once(&lenders, variable->node->link);
  bool may_call = reach->calls_indirectly, may_be_called = false;
  EACH (module, reach->modules)
    may_call |= opaque_module_may(*module, RDCLINK_CODE_CALLS_INDIRECTLY);
  struct place tie = {0};
  EACH (link, lenders) {
    may_be_called |= calls_indirectly(*link);
    EACH (member, (*link)->members)
      if (may_call && !tie.node) tie = pointers_tie_of(reach->scope.graph, *member);
  }
  RELEASE(lenders);
  return tie.node || !may_be_called ? tie : tie_of_newcomers(reach);
}
