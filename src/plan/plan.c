/* A variable that can change must exist once, in the link of the binary that defines it. So a
 * binary whose kernels can reach one has three ways, in this order:
 *
 *   1. an image that covers both;
 *   2. one load-time link for both, while nothing has run and no names clash;
 *   3. a late link of its own, in which the variable is bound by its address.
 *
 * Code that changes nothing can be copied into any number of links. */
#include "plan/plan.h"

#include "plan/draft.h"
#include "plan/images.h"
#include "plan/neighbours.h"
#include "plan/pointers.h"
#include "plan/sharing.h"

/* An image can do without a kernel that nothing launches, but the driver links whole modules. */
static void walk_what_can_link(struct walk *walk, finding_array *omissions) {
  for (;;) {
    walk_run(walk);
    const struct place culprit = walk->culprit;
    if (walk->problem.kind != FINDING_UNDEFINED || culprit.symbol == WHOLE ||
        !(place_symbol(culprit)->flags & RDCLINK_SYMBOL_UNREFERENCED))
      return;
    const struct place module = {culprit.node, culprit.module, WHOLE};
    APPEND(walk->omitted, module);
    APPEND(*omissions,
           (struct finding){FINDING_LEFT_OUT, culprit.node, walk->problem.first, module, NULL});
  }
}

/* NULL, with a problem, if the modules clash. */
static struct planned_link *link_walked(const struct walk *walk, struct planned_link *base,
                                        struct finding *problem) {
  struct draft draft = {.graph = walk->graph, .base = base, .walk = walk};
  EACH (module, walk->modules) draft_add(&draft, *module);
  if (draft.problem.kind) {
    *problem = draft.problem;
    draft_free(&draft);
    return NULL;
  }
  struct planned_link *link = draft_commit(&draft, walk->unit);
  link->is_open = true;
  return link;
}

/* Adds the links of the variables that are not yet among `links`. False if one cannot change. */
static bool take_links(struct walk *walk, link_array *links, struct planned_link **base) {
  EACH (variable, walk->variables) {
    struct planned_link *link = variable->node->link;
    const size_t known = links->count;
    if (!link || variable->node->cudart != walk->unit.items[0]->cudart ||
        (place_code(*variable)->flags & RDCLINK_CODE_BORROWED))
      return false;
    link_array_add(links, link);
    if (links->count == known) continue;
    if (!link_can_change(walk->graph, link)) return false;
    if (!*base && !link->is_fixed)
      *base = link;
    else
      EACH (member, link->members) APPEND(walk->unit, *member);
  }
  return true;
}

/* One link that exists can become the new one in place. Any more must be unregistered. */
static bool merge(struct walk *walk, bool may_unregister) {
  const size_t newcomers = walk->unit.count;
  link_array links = {0};
  struct planned_link *base = NULL;
  bool possible = true;
  for (size_t walked = 0; possible && walked != walk->unit.count;) {
    walked = walk->unit.count;
    possible = take_links(walk, &links, &base);
    if (possible && walked != walk->unit.count) walk_run(walk);
  }
  size_t existing = 0;
  EACH (link, links) existing += ((*link)->real != NULL) + (*link)->replaced.count;
  /* That an image has not run is less than certain, so it may only grow in place. */
  EACH (link, links)
    possible &=
        !(existing > 1 && (*link)->holder && (*link)->real && walk->graph->launches_possible);
  struct finding clash;
  const bool merged = possible && !walk->problem.kind && (existing < 2 || may_unregister) &&
                      link_walked(walk, base, &clash);
  RELEASE(links);
  if (!merged && walk->unit.count != newcomers) {
    walk->unit.count = newcomers;
    walk_run(walk);
  }
  return merged;
}

static struct finding obstacle_in_modules(const struct walk *walk, struct place constant) {
  EACH (module, walk->modules) {
    const struct rdclink_code *code = place_code(*module);
    if (node_is_opaque(module->node))
      return (struct finding){
          .kind = FINDING_CANNOT_BIND, .first = walk->variables.items[0], .second = *module};
    if (constant.node && (code->flags & RDCLINK_CODE_SHARES_CONSTANTS) && !code->variant)
      return (struct finding){.kind = FINDING_NO_PTX, .first = constant, .second = *module};
  }
  return (struct finding){0};
}

static struct finding obstacle_to_binding(const struct walk *walk, struct place *constant) {
  const struct place first = walk->variables.items[0];
  EACH (variable, walk->variables) {
    const bool borrowed = place_code(*variable)->flags & RDCLINK_CODE_BORROWED;
    if (!borrowed &&
        (!variable->node->link ||
         (variable->node->cudart != walk->unit.items[0]->cudart && !walk->unit.items[0]->can_bind)))
      return (struct finding){.kind = FINDING_OTHER_CUDART, .first = *variable};
    if (variable->symbol == WHOLE || (borrowed && !place_symbol(*variable)->detail))
      return (struct finding){.kind = FINDING_CANNOT_BIND, .first = *variable, .second = *variable};
    if (place_symbol(*variable)->flags & RDCLINK_SYMBOL_CONSTANT) *constant = *variable;
  }
  EACH (node, walk->unit)
    if (!(*node)->can_bind)
      return (struct finding){
          .kind = FINDING_CANNOT_BIND, .first = first, .second = {*node, WHOLE, WHOLE}};
  return (struct finding){0};
}

static struct finding bind_late(struct walk *walk) {
  struct place constant = {0};
  struct finding problem = obstacle_to_binding(walk, &constant);
  if (!problem.kind) {
    problem = pointers_obstacle(walk, &constant);
    walk_run(walk);
  }
  if (!problem.kind) problem = obstacle_in_modules(walk, constant);
  struct planned_link *link = problem.kind ? NULL : link_walked(walk, NULL, &problem);
  if (!link) return problem;
  link->is_late = true;
  link->uses_variants = constant.node != NULL;
  EACH (variable, walk->variables) APPEND(link->bindings, *variable);
  return problem;
}

static struct finding link_unit(struct walk *walk) {
  struct finding problem = walk->problem;
  if (problem.kind) return problem;
  if (!walk->variables.count) {
    link_walked(walk, NULL, &problem);
    return problem;
  }
  const bool risky = walk->graph->launches_possible;
  if (merge(walk, !risky)) return problem;
  problem = bind_late(walk);
  return problem.kind && risky && merge(walk, true) ? (struct finding){0} : problem;
}

static void place_node(struct load_graph *graph, struct node *node, finding_array *findings) {
  if (neighbours_join(graph, node)) return;
  struct walk walk = {.graph = graph};
  const size_t said = findings->count;
  APPEND(walk.unit, node);
  walk_what_can_link(&walk, findings);
  struct finding problem = link_unit(&walk);
  walk_free(&walk);
  if (!problem.kind) return;
  findings->count = said;
  problem.node = node;
  const enum standing standing =
      problem.kind == FINDING_UNDEFINED ? STANDING_WAITING : STANDING_REFUSED;
  if (standing != node->standing) APPEND(*findings, problem);
  node->standing = standing;
}

static void find_ambiguous_hooks(struct load_graph *graph, struct node *newcomer,
                                 finding_array *findings) {
  EACH_MODULE (module, newcomer)
    EACH_SYMBOL (definition, module) {
      struct place rival;
      const struct place hook = sharing_contested_hook(graph, definition, &rival);
      if (hook.node)
        APPEND(*findings,
               (struct finding){FINDING_AMBIGUOUS, hook.node, hook, rival, newcomer->name});
    }
}

static void compare_copies(struct load_graph *graph, struct place copy, finding_array *findings) {
  const uint32_t unset = place_symbol(copy)->flags & RDCLINK_SYMBOL_UNSET;
  struct place rival = {0};
  EACH_ENTRY (entry, &graph->symbols, place_symbol(copy)->key) {
    const struct place other = entry->place;
    if (other.symbol == WHOLE || !other.node->link ||
        place_module_key(other) != place_module_key(copy) ||
        (place_symbol(other)->flags & RDCLINK_SYMBOL_UNSET) == unset)
      continue;
    if (sharing_unites(graph, other, copy)) return;
    if (other.node->ordinal < copy.node->ordinal) rival = other;
  }
  if (!rival.node) return;
  const struct place blank = unset ? copy : rival;
  APPEND(*findings, (struct finding){FINDING_UNSET, blank.node, blank, unset ? rival : copy, NULL});
}

/* Private copies stay private, but one that nothing can set was surely meant to be the other. */
static void find_unset_copies(struct load_graph *graph, struct node *newcomer,
                              finding_array *findings) {
  const uint32_t wanted = RDCLINK_SYMBOL_STRONG | RDCLINK_SYMBOL_CONSTANT;
  const size_t said = findings->count;
  EACH_MODULE (module, newcomer)
    if (place_module(module)->flags & RDCLINK_MODULE_ARCHIVED)
      EACH_SYMBOL (each, module)
        graph->has_unset |= (place_symbol(each)->flags & RDCLINK_SYMBOL_UNSET) != 0;
  if (!graph->has_unset) return;
  sharing_prepare(graph);
  EACH_MODULE (module, newcomer)
    if (place_module(module)->flags & RDCLINK_MODULE_ARCHIVED)
      EACH_SYMBOL (each, module)
        if (findings->count == said && (place_symbol(each)->flags & wanted) == wanted)
          compare_copies(graph, each, findings);
}

static size_t reach_count(const struct node *node) {
  size_t count = 0;
  for (size_t i = 0; i < node->reach_words; i++)
    for (uint64_t bits = node->reach[i]; bits; bits &= bits - 1) count++;
  return count;
}

static int dependencies_first(const void *left, const void *right) {
  const struct node *a = *(struct node *const *)left, *b = *(struct node *const *)right;
  if (a->reach_count != b->reach_count) return a->reach_count < b->reach_count ? -1 : 1;
  return a->ordinal < b->ordinal ? -1 : 1;
}

finding_array plan_make(struct load_graph *graph) {
  finding_array findings = {0};
  EACH (link, graph->changed) {
    (*link)->changed = false;
    (*link)->replaced.count = 0;
  }
  graph->changed.count = 0;
  graph->round++;
  if (!graph->unplaced.count) return findings;
  images_place(graph, &findings);
  EACH (node, graph->unplaced)
    (*node)->reach_count = node_is_unplaced(*node) ? reach_count(*node) : 0;
  qsort((void *)graph->unplaced.items, graph->unplaced.count, sizeof(struct node *),
        dependencies_first);
  EACH (node, graph->unplaced)
    if (node_is_unplaced(*node)) place_node(graph, *node, &findings);
  EACH (node, graph->unplaced)
    if (graph->indexed == graph->nodes.count && (*node)->link)
      find_ambiguous_hooks(graph, *node, &findings);
  EACH (node, graph->unplaced)
    if ((*node)->link) {
      find_unset_copies(graph, *node, &findings);
      pointers_find_crossing(graph, *node, &findings);
    }
  size_t kept = 0;
  EACH (node, graph->unplaced)
    if (node_is_unplaced(*node)) graph->unplaced.items[kept++] = *node;
  graph->unplaced.count = kept;
  /* A binary that had to wait, or was refused, may have come in with a later one. */
  kept = 0;
  EACH (finding, findings)
    if (finding->kind < FINDING_UNDEFINED || !finding->node->link)
      findings.items[kept++] = *finding;
  findings.count = kept;
  return findings;
}
