/* A function's address works throughout its context. But the function runs with the constant bank
 * and the shared memory of the kernel that calls it, and those are laid out by that kernel's link:
 *
 *   __constant__ int table[2] = {3, 42};  __device__ int look(int at) { return table[at]; }
 *
 * Called through a pointer by a kernel of another link, look(1) reads whatever that link has at the
 * offset of `table`. Such a function is tied to its link. This file finds the ties. */
#include "plan/pointers.h"

static uint32_t pointer_flags_of(struct place module) {
  if (!node_is_opaque(module.node)) return place_code(module)->flags & RDCLINK_CODE_POINTERS;
  if (MODULE_IS(module, DEVRT)) return 0;
  if (!place_outline(module) || MODULE_IS(module, POINTERS)) return RDCLINK_CODE_POINTERS;
  return place_outline(module)->flags & RDCLINK_CODE_POINTERS;
}

bool pointers_are_possible(const struct load_graph *graph, struct node *node) {
  EACH (other, graph->pointer_holders)
    if (node_reaches(node, *other)) return true;
  /* It may have taken code from a binary that is no dependency. */
  if (node->link->is_late || node->link->is_open)
    EACH (module, node->link->modules)
      if (pointer_flags_of(*module)) return true;
  return false;
}

bool pointers_fit_in(struct place variable) {
  return variable.symbol == WHOLE || !SYMBOL_IS(variable, NARROW);
}

/* Of these functions, and of those that they call. */
static void find_ties(struct load_graph *graph, place_array functions, bool are_plain,
                      struct pointer_use *use) {
  if (!functions.count) return;
  struct reach reach = reach_of_symbols((struct scope){graph, .is_closed = true}, functions);
  EACH (module, reach.modules)
    EACH_SYMBOL (each, *module) {
      if (!reach_includes(&reach, each) || SYMBOL_IS(each, IMPORT)) continue;
      if (SYMBOL_IS(each, CONSTANT) || SYMBOL_IS(each, OWN_LINK)) use->tie = each;
      if (are_plain && SYMBOL_IS(each, CONSTANT)) APPEND(use->constants, each);
      if (are_plain && SYMBOL_IS(each, OWN_LINK)) use->firm_tie = each;
    }
  reach_free(&reach);
}

/* The tables of release 1.1.0 do not tell a virtual function from any other. */
static bool may_be_pointed_to(struct place function) {
  return SYMBOL_IS(function, ADDRESSED) &&
         (SYMBOL_IS(function, POINTED) || !node_has_v2_flag(function.node, RDCLINK_TABLE_MIRRORS));
}

static void find_use(struct load_graph *graph, struct node *node, struct pointer_use *use) {
  struct reach reach = reach_of_members((struct scope){
      graph, {&node, 1, 1}, .is_closed = true, .is_sealed = node_image_stands_alone(node)});
  EACH (module, reach.modules) {
    if (node_is_opaque(module->node) && pointer_flags_of(*module)) {
      use->unknown = *module;
      use->takes |= (pointer_flags_of(*module) & RDCLINK_CODE_TAKES_ADDRESSES) != 0;
      use->calls |= (pointer_flags_of(*module) & RDCLINK_CODE_CALLS_INDIRECTLY) != 0;
    }
    EACH_SYMBOL (each, *module) {
      if (!reach_includes(&reach, each)) continue;
      use->calls |= place_calls_indirectly(each);
      if (may_be_pointed_to(each)) APPEND(use->functions, each);
      if (SYMBOL_IS(each, VTABLE)) APPEND(use->vtables, each);
    }
  }
  use->takes |= use->functions.count || use->vtables.count;
  find_ties(graph, use->vtables, false, use);
  find_ties(graph, use->functions, true, use);
  EACH (variable, reach.variables)
    if (pointers_fit_in(*variable) && !nodes_include(use->lenders, variable->node))
      APPEND(use->lenders, variable->node);
  reach_free(&reach);
}

const struct pointer_use *pointers_of(struct load_graph *graph, struct node *node) {
  if (node->pointers) return node->pointers;
  node->pointers = zeroed(1, sizeof *node->pointers);
  if (pointers_are_possible(graph, node)) find_use(graph, node, node->pointers);
  return node->pointers;
}
