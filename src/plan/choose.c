/* The planner's choices. A variable that can change must exist once, in the link of the binary that
 * defines it. Code can be copied into any number of links. So when libleft.so arrives, and its
 * kernel counts in a variable of libcounter.so, it takes the first of these that works:
 *
 *   1. use an image  that covers both and is up to date, bound if need be images.c
 *   2. join          the counter's link, if that has not run              join.c
 *   3. bind          a link of its own to the counter's address           bind.c
 *   4. refuse        so that its kernels fail, and say why                finding.c
 *
 * Then, if function pointers may pass between links, they get a successor: succession.c */
#include "plan/choose.h"

#include "plan/bind.h"
#include "plan/draft.h"
#include "plan/dropped.h"
#include "plan/hazards.h"
#include "plan/images.h"
#include "plan/join.h"
#include "plan/succession.h"

static const struct finding placed;

static struct finding join_or_bind(const struct reach *reach) {
  struct finding problem = reach->problem;
  if (problem.kind) return problem;
  if (!reach->variables.count) {
    link_of_reach(reach, NULL, &problem);
    return problem;
  }
  const bool may_meet_launch = reach->scope.graph->launches_possible;
  if (join_lenders(reach, !may_meet_launch)) return placed;
  problem = bind_late(reach);
  /* A launch that fails while links are replaced is better than a binary that never works. */
  if (problem.kind && may_meet_launch && join_lenders(reach, true)) return placed;
  return problem;
}

/* An image can do without a kernel that nothing launches, but the driver links whole modules. */
static bool fails_for_unused_kernel(const struct reach *reach) {
  return reach->problem.kind == FINDING_UNDEFINED && reach->culprit.symbol != WHOLE &&
         SYMBOL_IS(reach->culprit, UNREFERENCED);
}

/* Returns why the node gets no link. */
static struct finding choose_for(struct load_graph *graph, struct node *node,
                                 finding_array *findings) {
  if (join_partners(graph, node) || join_callers(graph, node)) return placed;
  struct scope scope = {.graph = graph, .members = {&node, 1, 1}};
  const size_t said = findings->count;
  struct reach reach = reach_of_members(scope);
  while (fails_for_unused_kernel(&reach)) {
    const struct place module = place_of_module(reach.culprit);
    APPEND(scope.omitted, module);
    APPEND(*findings, (struct finding){FINDING_LEFT_OUT, module.node, reach.problem.first, module,
                                       NULL, false});
    reach_free(&reach);
    reach = reach_of_members(scope);
  }
  const struct finding problem = join_or_bind(&reach);
  if (problem.kind) findings->count = said;
  reach_free(&reach);
  RELEASE(scope.omitted);
  return problem;
}

/* A binary that lacks a symbol only waits, since a later one may bring it. */
static void refuse(const struct load_graph *graph, struct node *node, struct finding problem,
                   finding_array *findings) {
  const bool waits = problem.kind == FINDING_UNDEFINED;
  if (waits && node->standing == STANDING_WAITING) return;
  EACH (other, graph->nodes)
    if ((*other)->is_outdated && node_reaches(node, *other)) problem.name = (*other)->name;
  problem.node = node;
  APPEND(*findings, problem);
  node->standing = waits ? STANDING_WAITING : STANDING_REFUSED;
}

static int dependencies_first(const void *left, const void *right) {
  const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
  if (a->closure_size != b->closure_size) return a->closure_size < b->closure_size ? -1 : 1;
  return a->ordinal < b->ordinal ? -1 : 1;
}

finding_array choose_links(struct load_graph *graph) {
  finding_array findings = {0};
  graph_begin_plan(graph);
  if (!graph->unplaced.count) return findings;
  dropped_note_users(graph);
  images_use(graph, &findings);
  qsort((void *)graph->unplaced.items, graph->unplaced.count, sizeof(struct node *),
        dependencies_first);
  EACH (node, graph->unplaced) {
    const struct finding problem =
        node_is_unplaced(*node) ? choose_for(graph, *node, &findings) : placed;
    if (problem.kind) refuse(graph, *node, problem, &findings);
  }
  successions_plan(graph, &findings);
  EACH (node, graph->unplaced) {
    if (!(*node)->link) continue;
    dropped_supply(graph, *node, &findings);
    hazards_find(graph, *node, &findings);
  }
  KEEP(node, graph->unplaced, node_is_unplaced(*node));
  /* A binary that had to wait may have come in with a later one. */
  KEEP(finding, findings, !finding_is_refusal(finding) || !finding->node->link);
  return findings;
}
