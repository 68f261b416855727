/* An image is device code that was linked at build time, so using it costs nothing at start-up.
 *
 * But it has its own copy of every variable in it. Say two plugins each have an image of themselves
 * and libcounter.so. Once the first has the counter, the second image would count in another one.
 * So an image is used only if it is up to date, and each variable that its kernels use can still
 * be made to live in it. Nor is it used if its kernels may call into a binary outside it, and the
 * two can still be linked together. */
#include "plan/images.h"

#include "plan/coverage.h"
#include "plan/draft.h"
#include "plan/join.h"
#include "plan/partners.h"

/* Whether the members of a link can move into the image. Nothing may have run in it. */
static bool can_absorb(const struct load_graph *graph, const struct node *holder,
                       const struct planned_link *link, node_array covered) {
  if (!link || link == holder->link) return false;
  if ((link->real && graph->launches_possible) || !link_can_change(graph, link)) return false;
  EACH (member, link->members)
    if (!nodes_include(covered, *member) || (*member)->cudart != holder->cudart) return false;
  return true;
}

/* The binary of a variable that the members use and the image would not hold, or NULL. A program
 * takes over the modules that its libraries would borrow. */
static struct node *outside_lender(struct scope scope, const struct node *holder) {
  struct reach reach = reach_of_members(scope);
  struct node *lender = NULL;
  EACH (variable, reach.variables) {
    const bool is_in_image = holder->link && variable->node->link == holder->link;
    if (CODE_IS(*variable, BORROWED) ? !holder->is_program : !is_in_image) lender = variable->node;
  }
  reach_free(&reach);
  return lender;
}

/* Adds the binaries whose variables the members use. False if one of them cannot move. */
static bool add_lenders(struct scope *scope, const struct node *holder, node_array covered) {
  for (const struct node *lender; (lender = outside_lender(*scope, holder));) {
    if (nodes_include(scope->members, lender) ||
        !can_absorb(scope->graph, holder, lender->link, covered))
      return false;
    EACH (member, lender->link->members) APPEND(scope->members, *member);
  }
  return true;
}

/* Adds the binaries that the holder's kernels may call without naming them. Returns whether the
 * image then has all, or no link could. */
static bool add_callees(struct scope *scope, struct node *holder, node_array covered) {
  if (holder->is_program || node_has_flag(holder, RDCLINK_TABLE_GROUP)) return true;
  struct partners partners = partners_of(scope->graph, holder);
  bool has_all = true;
  EACH (each, partners.by_call) {
    const struct planned_link *link = (*each)->link;
    if (nodes_include(scope->members, *each)) continue;
    if (can_absorb(scope->graph, holder, link, covered)) {
      EACH (member, link->members) APPEND(scope->members, *member);
    } else {
      has_all = false;
    }
  }
  partners_free(&partners);
  return has_all || !join_partners(scope->graph, holder);
}

static bool shares_with_nobody(const struct node *holder) {
  return node_image_stands_alone(holder) &&
         (node_has_flag(holder, RDCLINK_TABLE_SEPARATE) || !holder->can_bind);
}

/* The driver links these on a GPU that the image has no code for. */
static void list_sources(struct planned_link *link, node_array covered) {
  struct index seen = {0};
  EACH (node, covered)
    EACH_MODULE (module, *node) {
      const uint64_t key = MODULE_IS(module, DEVRT) ? 0 : place_module_key(module);
      if (!place_has_fatbin(module) || index_first(&seen, key)) continue;
      index_add(&seen, key, module);
      APPEND(link->modules, module);
    }
  index_free(&seen);
}

/* Whether the image is right for the members, to which it may add. */
static bool serves(struct scope *scope, struct node *holder, node_array covered, bool borrows) {
  const struct load_graph *graph = scope->graph;
  /* With nothing else about, it is right by its making, and no symbol need be read. */
  const bool is_first = !graph->placed && scope->members.count == covered.count && !borrows;
  if (is_first && graph->unplaced.count == covered.count) return true;
  if (shares_with_nobody(holder)) return true;
  return add_callees(scope, holder, covered) && (is_first || add_lenders(scope, holder, covered));
}

static void use_image(struct load_graph *graph, struct node *holder, node_array covered) {
  struct scope scope = {
      .graph = graph, .is_closed = true, .is_sealed = node_image_stands_alone(holder)};
  bool borrows = false;
  EACH (node, covered) {
    if (node_is_unplaced(*node) && (*node)->cudart == holder->cudart) APPEND(scope.members, *node);
    borrows |= node_has_v2_flag(*node, RDCLINK_TABLE_BORROWS);
  }
  if (scope.members.count && serves(&scope, holder, covered, borrows)) {
    const bool is_new = !holder->link;
    struct planned_link *link = link_gather(graph, holder->link, scope.members);
    link->holder = holder;
    link->is_fixed = true;
    if (is_new) list_sources(link, covered);
  }
  RELEASE(scope.members);
}

/* A program's image comes first, then a group's, then the one that covers the most. */
static uint64_t precedence_of(const struct node *holder) {
  return (uint64_t)holder->is_program << 33 |
         (uint64_t)node_has_flag(holder, RDCLINK_TABLE_GROUP) << 32 |
         node_image(holder)->libraries.count;
}

static int compare_holders(const void *left, const void *right) {
  const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
  if (precedence_of(a) != precedence_of(b)) return precedence_of(a) > precedence_of(b) ? -1 : 1;
  return a->ordinal < b->ordinal ? -1 : 1;
}

static bool awaits_newcomer(const struct load_graph *graph, const struct node *holder) {
  if (!holder->link || holder->link->holder != holder) return false;
  EACH (node, graph->unplaced)
    if (coverage_has_member(holder, *node) || coverage_includes(holder, *node)) return true;
  return false;
}

void images_use(struct load_graph *graph, finding_array *findings) {
  node_array holders = {0}, covered = {0};
  EACH (node, graph->unplaced)
    if (node_image(*node) && !(*node)->misses_dropped) APPEND(holders, *node);
  EACH (node, graph->lasting_holders)
    if (awaits_newcomer(graph, *node)) APPEND(holders, *node);
  if (holders.count)
    qsort((void *)holders.items, holders.count, sizeof(struct node *), compare_holders);
  EACH (each, holders) {
    struct node *holder = *each;
    if (holder->link && holder->link->holder != holder) continue;
    covered.count = 0;
    const char *change = coverage_list(graph, holder, &covered);
    if (!change)
      use_image(graph, holder, covered);
    else if (holder->standing != STANDING_WAITING)
      APPEND(*findings, (struct finding){.kind = FINDING_STALE, .node = holder, .name = change});
  }
  RELEASE(holders);
  RELEASE(covered);
}
