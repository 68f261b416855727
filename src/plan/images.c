/* An image is device code that was linked at build time, so using it costs nothing at start-up.
 *
 * But it has its own copy of every variable in it. Say two plugins each have an image of themselves
 * and libcounter.so. Once the first has the counter, the second image would count in another one.
 * So an image that is up to date is used as it is only if each variable that its kernels use can
 * still be made to live in it. Otherwise it becomes a late link, bound to those that cannot. It is
 * not used if its kernels may call into a binary outside it, and the two can still be linked
 * together. */
#include "plan/images.h"

#include "plan/bind.h"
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
    if (place_is_borrowed(*variable) ? !holder->is_program : !is_in_image) lender = variable->node;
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
  return has_all || !(join_partners(scope->graph, holder) || join_callers(scope->graph, holder));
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

static void give_image(struct scope scope, struct node *holder, node_array covered) {
  const bool is_new = !holder->link;
  struct planned_link *link = link_gather(scope.graph, holder->link, scope.members);
  link->holder = holder;
  link->is_fixed = true;
  if (is_new) list_sources(link, covered);
}

/* The code of CUDA 13.2 runs on a driver for 13.0, which cannot link it. */
static bool may_be_too_new(const struct node *node) {
  return node->v2 && (node->v2->flags >> RDCLINK_TABLE_RELEASE_SHIFT) % 10;
}

/* A join costs a link by the driver, once, and any device LTO. A late link may cost more: a mirror
 * slows each launch, and a user of the holder that rdclink did not link, now or later, cannot
 * launch its kernels at all. */
static bool is_better_joined(const struct reach *reach, const struct node *holder) {
  const struct load_graph *graph = reach->scope.graph;
  EACH (variable, reach->variables)
    if (!variable->node->link || !link_can_change(graph, variable->node->link)) return false;
  EACH (user, graph->nodes)
    if (!(*user)->can_bind && node_reaches(*user, holder)) return true;
  if (node_has_v2_flag(holder, RDCLINK_TABLE_LTO_IMAGE) || may_be_too_new(holder)) return false;
  return holder->root != holder || node_image_stands_alone(holder) || bind_needs_mirror(reach);
}

static void give_image_late(struct scope scope, struct node *holder) {
  if (holder->is_program) return;
  struct reach reach = reach_of_members(scope);
  if (!is_better_joined(&reach, holder)) bind_image(&reach, holder);
  reach_free(&reach);
}

static void place_newcomers(struct scope *scope, struct node *holder, node_array covered) {
  const struct load_graph *graph = scope->graph;
  const size_t newcomers = scope->members.count;
  bool is_first = !graph->placed && newcomers == covered.count;
  EACH (node, covered) is_first &= !node_borrows(*node);
  /* With nothing else about, it is right by its making, and no symbol need be read. */
  if ((is_first && graph->unplaced.count == covered.count) || shares_with_nobody(holder)) {
    give_image(*scope, holder, covered);
    return;
  }
  if (!add_callees(scope, holder, covered)) return;
  const bool is_bound = holder->link && holder->link->is_late;
  if (is_first || (!is_bound && add_lenders(scope, holder, covered))) {
    give_image(*scope, holder, covered);
    return;
  }
  scope->members.count = newcomers;
  give_image_late(*scope, holder);
}

static void use_image(struct load_graph *graph, struct node *holder, node_array covered) {
  struct scope scope = {
      .graph = graph, .is_closed = true, .is_sealed = node_image_stands_alone(holder)};
  EACH (node, covered)
    if (node_is_unplaced(*node) && (*node)->cudart == holder->cudart) APPEND(scope.members, *node);
  if (scope.members.count) place_newcomers(&scope, holder, covered);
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

/* A late link cannot grow, so a group whose image is bound binds it again for each newcomer. */
static bool has_given_up_image(const struct node *holder) {
  if (!holder->link || holder->link->holder == holder) return false;
  return !holder->link->is_late || !node_has_flag(holder, RDCLINK_TABLE_GROUP);
}

static bool awaits_newcomer(const struct load_graph *graph, const struct node *holder) {
  if (!holder->link || has_given_up_image(holder)) return false;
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
    if (has_given_up_image(holder)) continue;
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
