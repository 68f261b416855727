/* A function's address works throughout its context. But the function runs with the constant banks
 * and the shared memory of the kernel that calls it, and those are laid out by that kernel's link.
 * A variant has its constants in global memory, so only they can be put right. */
#include "plan/pointers.h"

#include "plan/draft.h"

static uint32_t code_flags_of(struct node *node) {
  uint32_t flags = 0;
  if (node->v2)
    EACH_MODULE (module, node) flags |= place_code(module)->flags;
  return flags;
}

/* With a walk, only those that its kernels can reach. */
static void add_addressed(place_array *functions, struct place module, const struct walk *walk) {
  EACH_SYMBOL (each, module)
    if ((place_symbol(each)->flags & RDCLINK_SYMBOL_ADDRESSED) &&
        (!walk || walk_reaches(walk, each)))
      APPEND(*functions, each);
}

struct ties {
  struct place lasting, constant; /* the second is one that a variant would move */
};

/* What ties these functions, and those that they call, to their link. It takes over the array. */
static struct ties ties_of(struct load_graph *graph, node_array nodes, place_array functions) {
  struct ties ties = {0};
  place_array reached = functions.count ? walk_from(graph, nodes, functions) : (place_array){0};
  EACH (each, reached) {
    const uint32_t flags = place_symbol(*each)->flags;
    if ((flags & RDCLINK_SYMBOL_CONSTANT) && place_code(*each)->variant)
      ties.constant = *each;
    else if (flags & (RDCLINK_SYMBOL_CONSTANT | RDCLINK_SYMBOL_OWN_LINK))
      ties.lasting = *each;
  }
  RELEASE(reached);
  RELEASE(functions);
  return ties;
}

static struct place tie_of_placed(struct load_graph *graph, struct node *node) {
  place_array functions = {0};
  if (code_flags_of(node) & RDCLINK_CODE_TAKES_ADDRESSES)
    EACH_MODULE (module, node) add_addressed(&functions, module, NULL);
  const struct ties ties = ties_of(graph, node->link->members, functions);
  return ties.lasting.node || node->link->uses_variants ? ties.lasting : ties.constant;
}

struct finding pointers_obstacle(const struct walk *walk, struct place *constant) {
  const struct place first = walk->variables.items[0];
  place_array own = {0};
  EACH (module, walk->modules) add_addressed(&own, *module, walk);
  link_array lenders = {0};
  EACH (variable, walk->variables)
    if (variable->node->link) link_array_add(&lenders, variable->node->link);
  struct place tie = {0};
  bool may_be_called = false;
  EACH (link, lenders) {
    EACH (module, (*link)->modules)
      may_be_called |= (place_code(*module)->flags & RDCLINK_CODE_CALLS_INDIRECTLY) != 0;
    EACH (member, (*link)->members) {
      may_be_called |= (code_flags_of(*member) & RDCLINK_CODE_CALLS_INDIRECTLY) != 0;
      if (walk->calls_indirectly && !tie.node) tie = tie_of_placed(walk->graph, *member);
    }
  }
  RELEASE(lenders);
  if (!may_be_called) own.count = 0;
  const struct ties ties = ties_of(walk->graph, walk->unit, own);
  if (!constant->node) *constant = ties.constant;
  if (!tie.node) tie = ties.lasting;
  return (struct finding){
      .kind = tie.node ? FINDING_TIED_FUNCTION : FINDING_NONE, .first = first, .second = tie};
}

/* If each does both, they may well keep their pointers to themselves. */
static bool warn_of_calls(struct load_graph *graph, struct node *caller, struct node *callee,
                          finding_array *findings) {
  const uint32_t calls = RDCLINK_CODE_CALLS_INDIRECTLY, takes = RDCLINK_CODE_TAKES_ADDRESSES;
  const uint32_t callers = code_flags_of(caller), callees = code_flags_of(callee);
  if (!(callers & calls) || !(callees & takes) || ((callers & takes) && (callees & calls)))
    return false;
  const struct place tie = tie_of_placed(graph, callee);
  if (tie.node)
    APPEND(*findings, (struct finding){FINDING_POINTER_CROSSES, caller, tie, tie, callee->name});
  return tie.node;
}

void pointers_find_crossing(struct load_graph *graph, struct node *newcomer,
                            finding_array *findings) {
  if (!(code_flags_of(newcomer) & (RDCLINK_CODE_CALLS_INDIRECTLY | RDCLINK_CODE_TAKES_ADDRESSES)))
    return;
  EACH (each, graph->nodes) {
    struct node *other = *each;
    if (other->link && other->link != newcomer->link && node_reaches(newcomer, other) &&
        (warn_of_calls(graph, other, newcomer, findings) ||
         warn_of_calls(graph, newcomer, other, findings)))
      return;
  }
}
