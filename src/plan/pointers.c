/* A function's address works throughout its context. But the function runs with the constant bank
 * and the shared memory of the kernel that calls it, and those are laid out by that kernel's link:
 *
 *   __constant__ int table[2] = {3, 42};  __device__ int look(int at) { return table[at]; }
 *
 * Called through a pointer by a kernel of another link, look(1) reads whatever that link has at the
 * offset of `table`. Such a function is tied to its link. This file finds the ties. */
#include "plan/pointers.h"

/* Of these functions, and of those that they call. It takes over the array. */
static struct ties ties_of(struct load_graph *graph, node_array members, place_array functions) {
  struct ties ties = {0};
  if (!functions.count) return ties;
  struct reach reach =
      reach_of_symbols((struct scope){graph, members, .is_closed = true}, functions);
  EACH (module, reach.modules)
    EACH_SYMBOL (each, *module) {
      if (!reach_includes(&reach, each) || SYMBOL_IS(each, IMPORT)) continue;
      if (SYMBOL_IS(each, CONSTANT) && place_code(each)->variant)
        ties.constant = each;
      else if (SYMBOL_IS(each, CONSTANT) || SYMBOL_IS(each, OWN_LINK))
        ties.lasting = each;
    }
  reach_free(&reach);
  RELEASE(functions);
  return ties;
}

struct place pointers_tie_of(struct load_graph *graph, struct node *node) {
  place_array functions = {0};
  if (node_code_flags(node) & RDCLINK_CODE_TAKES_ADDRESSES)
    EACH_MODULE (module, node)
      EACH_SYMBOL (each, module)
        if (SYMBOL_IS(each, ADDRESSED)) APPEND(functions, each);
  const struct ties ties = ties_of(graph, node->link->members, functions);
  return ties.lasting.node || node->link->uses_variants ? ties.lasting : ties.constant;
}

/* A link that was made before the graph was drawn may list only its members. */
static bool calls_indirectly(const struct planned_link *link) {
  EACH (module, link->modules)
    if (CODE_IS(*module, CALLS_INDIRECTLY)) return true;
  EACH (member, link->members)
    if (node_code_flags(*member) & RDCLINK_CODE_CALLS_INDIRECTLY) return true;
  return false;
}

/* A pointer can pass through any bound variable, in either direction. */
struct ties pointers_across_binding(const struct reach *reach) {
  struct load_graph *graph = reach->scope.graph;
  link_array lenders = {0};
  EACH (variable, reach->variables)
    if (variable->node->link) links_add_once(&lenders, variable->node->link);
  struct place lenders_tie = {0};
  bool may_be_called = false;
  EACH (link, lenders) {
    may_be_called |= calls_indirectly(*link);
    EACH (member, (*link)->members)
      if (reach->calls_indirectly && !lenders_tie.node)
        lenders_tie = pointers_tie_of(graph, *member);
  }
  RELEASE(lenders);
  place_array own = {0};
  if (may_be_called)
    EACH (module, reach->modules)
      EACH_SYMBOL (each, *module)
        if (SYMBOL_IS(each, ADDRESSED) && reach_includes(reach, each)) APPEND(own, each);
  struct ties ties = ties_of(graph, reach->scope.members, own);
  if (lenders_tie.node) ties.lasting = lenders_tie;
  return ties;
}
