/* A kernel can call only the functions of its own link: it has registers for no others, and another
 * link's would use the wrong constants and shared memory. But libsolver.so has run, and now a
 * plugin overrides the method that its kernel calls.
 *
 * So the circle gets a successor: a late link of the kernels that call through pointers, and of all
 * the functions that they may reach. It takes those kernels over. All else stays where it is. The
 * vtables of the earlier links are overwritten, so that every object leads into the successor.
 *
 * A plain pointer cannot be found and overwritten. It is harmless if its function is not tied. If
 * it is, and has not been used yet, its binary becomes a member of the successor. Otherwise
 * constants can be mirrored to where the old code expects them, and any other tie bars the
 * newcomer. */
#include "plan/succession.h"

#include "plan/bind.h"
#include "plan/circle.h"
#include "plan/draft.h"
#include "plan/pointers.h"
#include "plan/readers.h"
#include "plan/rules.h"

static bool holds_addressed_code(const struct planned_link *link, struct node *taker) {
  EACH_MODULE (module, taker) {
    bool is_held = !CODE_IS(module, TAKES_ADDRESSES);
    EACH (each, link->modules) is_held |= place_module_key(*each) == place_module_key(module);
    if (!is_held) return false;
  }
  return true;
}

/* In nvlink's own device LTO a function pointer is no address. Its vtables can be overwritten. */
static bool hides_pointers(const struct node *node) {
  const struct node *holder = node->link->holder ? node->link->holder : node->link->image_of;
  return holder && node_has_v2_flag(holder, RDCLINK_TABLE_HIDES_POINTERS);
}

/* A link in which nothing calls through a pointer drops what only a pointer leads to. */
static bool can_call_across(const struct node *caller, struct node *taker) {
  if (taker->pointers->tie.node || taker->pointers->unknown.node) return false;
  if (hides_pointers(caller) || hides_pointers(taker)) return false;
  return taker->pointers->calls && holds_addressed_code(caller->link, taker);
}

static bool needs_successor(node_array circle) {
  EACH (node, circle)
    if ((*node)->circle) return true;
  EACH (caller, circle)
    EACH (taker, circle) {
      const bool crosses = (*caller)->pointers->calls && (*taker)->pointers->takes &&
                           (*caller)->link != (*taker)->link;
      if (crosses && !can_call_across(*caller, *taker)) return true;
    }
  return false;
}

/* If all are new, those of the lowest link count as having been there. */
static node_array newcomers_among(const struct load_graph *graph, node_array circle) {
  node_array newcomers = {0};
  const struct node *lowest = circle.items[0];
  EACH (node, circle) {
    if (nodes_include(graph->unplaced, *node)) APPEND(newcomers, *node);
    if (node_reaches(lowest, *node)) lowest = *node;
  }
  if (newcomers.count == circle.count) KEEP(node, newcomers, (*node)->link != lowest->link);
  return newcomers;
}

static struct finding callback_obstacle(enum finding_kind kind, struct place cause) {
  return (struct finding){.kind = kind, .first = cause};
}

static bool can_yield(const struct load_graph *graph, const struct node *node,
                      const struct node *owner) {
  return node->can_bind && node->cudart == owner->cudart && node_may_yield(graph, node) &&
         node_has_v2_flag(node, RDCLINK_TABLE_MIRRORS);
}

static struct finding obstacle_in_binaries(const struct load_graph *graph,
                                           const struct succession *succession) {
  EACH (each, succession->circle) {
    struct node *node = *each;
    if (node->pointers->unknown.node)
      return callback_obstacle(FINDING_CALLBACK_LTO, node->pointers->unknown);
    if (!node_has_v2_flag(node, RDCLINK_TABLE_MIRRORS) ||
        (node->pointers->calls && !can_yield(graph, node, succession->owner)))
      return callback_obstacle(FINDING_CALLBACK_FIXED, place_of_node(node));
  }
  return (struct finding){0};
}

static place_array find_callers(struct load_graph *graph, node_array circle) {
  place_array kernels = {0};
  EACH (node, circle)
    if ((*node)->pointers->calls)
      EACH_MODULE (module, *node)
        EACH_SYMBOL (each, module)
          if (SYMBOL_IS(each, KERNEL) && !SYMBOL_IS(each, IMPORT)) APPEND(kernels, each);
  struct reach reach = reach_of_symbols((struct scope){graph, .is_closed = true}, kernels);
  place_array callers = callers_of_pointers(&reach);
  reach_free(&reach);
  RELEASE(kernels);
  return callers;
}

static uint64_t key_of_kernel(struct place kernel) {
  return place_module_key(kernel) ^ place_symbol(kernel)->key;
}

/* By their code, since another plugin may have a kernel of the same name that calls nothing. */
static copy_array find_due(const struct load_graph *graph, const struct succession *succession) {
  struct index taken = {0};
  copy_array due = {0};
  EACH (kernel, succession->kernels) index_add(&taken, key_of_kernel(*kernel), *kernel);
  EACH (node, succession->circle)
    EACH_MODULE (own, *node) {
      const struct place module = rules_fatbin(graph, own);
      if (module.node)
        EACH_SYMBOL (each, module)
          if (index_first(&taken, key_of_kernel(each))) APPEND(due, (struct copy){each, *node});
    }
  index_free(&taken);
  return due;
}

/* Another binary that launches such a kernel by name would go on with the old one. */
static struct finding obstacle_in_launchers(const struct load_graph *graph,
                                            const struct succession *succession) {
  struct index taken = {0};
  struct finding problem = {0};
  EACH (kernel, succession->kernels) index_add(&taken, place_symbol(*kernel)->key, *kernel);
  EACH (node, graph->nodes) {
    if (!graph->host_imports || !node_may_yield(graph, *node)) continue;
    if (can_yield(graph, *node, succession->owner)) continue;
    key_array keys = graph->host_imports(*node);
    EACH (key, keys)
      if (index_first(&taken, *key))
        problem = callback_obstacle(FINDING_CALLBACK_FIXED, place_of_node(*node));
    RELEASE(keys);
  }
  index_free(&taken);
  return problem;
}

static bool can_move_in(const struct load_graph *graph, const struct planned_link *link,
                        const struct node *owner) {
  EACH (member, link->members) {
    if (!(*member)->can_bind || (*member)->cudart != owner->cudart) return false;
    if (node_is_opaque(*member) || (*member)->is_program) return false;
  }
  if (!link->real) return !link->replaced.count;
  return link->is_late && !graph->is_in_use(link);
}

/* Finds the members, and the constants that old code needs in their old places. */
static struct finding sort_out_plain_pointers(const struct load_graph *graph,
                                              struct succession *succession, node_array *members) {
  const struct planned_link *claimant = NULL;
  EACH (each, succession->circle) {
    struct node *node = *each;
    const struct pointer_use *use = node->pointers;
    const bool is_hidden = use->functions.count && hides_pointers(node);
    if (!use->firm_tie.node && !use->constants.count && !is_hidden) continue;
    if (nodes_include(*members, node)) continue;
    /* A successor has left room for the claims before it, but two other links would collide. */
    const bool collides = !node->link->is_successor && claimant && claimant != node->link;
    const bool can_stay = !is_hidden && !use->firm_tie.node && !collides;
    const bool should_move = !can_stay || !node->link->real || node->link->is_successor;
    if (should_move && can_move_in(graph, node->link, succession->owner)) {
      EACH (member, node->link->members) APPEND(*members, *member);
      continue;
    }
    if (is_hidden) return callback_obstacle(FINDING_CALLBACK_LTO, place_of_node(node));
    if (use->firm_tie.node) return callback_obstacle(FINDING_OLD_POINTER, use->firm_tie);
    if (collides) return callback_obstacle(FINDING_OLD_CONSTANT, use->constants.items[0]);
    if (!node->link->is_successor) claimant = node->link;
    EACH (constant, use->constants) APPEND(succession->claims, (struct copy){*constant, node});
  }
  return (struct finding){0};
}

/* Each link has its own copy of a vtable, for the objects that its kernels make. */
static void list_vtables(struct succession *succession, node_array members) {
  struct index seen = {0};
  EACH (node, succession->circle) {
    if (!(*node)->pointers->takes || nodes_include(members, *node)) continue;
    EACH (vtable, (*node)->pointers->vtables) {
      const uint64_t key = place_symbol(*vtable)->key ^ (uintptr_t)(*node)->link;
      if (index_first(&seen, key)) continue;
      index_add(&seen, key, *vtable);
      APPEND(succession->vtables, (struct copy){*vtable, *node});
    }
  }
  index_free(&seen);
}

/* Whether code that runs in it can store an address that leads into it. */
static bool gives_out_addresses(const struct reach *reach) {
  EACH (use, reach->uses)
    if (SYMBOL_IS(use->used, VTABLE) || SYMBOL_IS(use->used, POINTED))
      if (!SYMBOL_IS(use->user, STATE) && !SYMBOL_IS(use->user, IMPORT)) return true;
  return false;
}

/* The members' variables are to live in it, so for the walk they have no other link. */
static struct reach reach_of_successor(struct load_graph *graph, struct succession *succession,
                                       node_array members) {
  place_array roots = {0};
  link_array links = {0};
  EACH (kernel, succession->kernels) APPEND(roots, *kernel);
  EACH (node, succession->circle) {
    EACH (vtable, (*node)->pointers->vtables) APPEND(roots, *vtable);
    EACH (function, (*node)->pointers->functions) APPEND(roots, *function);
  }
  EACH (member, members) {
    APPEND(links, (*member)->link);
    (*member)->link = NULL;
  }
  const struct reach reach =
      reach_of_members((struct scope){graph, members, .is_closed = true, .also = roots});
  for (size_t i = 0; i < members.count; i++) members.items[i]->link = links.items[i];
  RELEASE(roots);
  RELEASE(links);
  return reach;
}

/* A late link that has not been used may be bound to a member, and each would wait for the other to
 * be loaded. So it must move in too. NULL if there is none. */
static struct planned_link *find_unused_lender(const struct reach *reach) {
  bool has_old_member = false;
  EACH (member, reach->scope.members) has_old_member |= (*member)->link->real != NULL;
  EACH (variable, reach->variables) {
    struct planned_link *link = variable->node->link;
    if (!reach->scope.members.count || !link || !link->is_late) continue;
    if (!link->real || (has_old_member && !reach->scope.graph->is_in_use(link))) return link;
  }
  return NULL;
}

static struct finding link_successor(struct load_graph *graph, struct succession *succession,
                                     node_array *members) {
  struct finding problem = {0};
  struct reach reach = reach_of_successor(graph, succession, *members);
  for (struct planned_link *lender; !problem.kind && (lender = find_unused_lender(&reach));) {
    if (!can_move_in(graph, lender, succession->owner))
      problem = callback_obstacle(FINDING_CALLBACK_FIXED, place_of_node(lender->members.items[0]));
    EACH (member, lender->members) APPEND(*members, *member);
    reach_free(&reach);
    reach = reach_of_successor(graph, succession, *members);
  }
  KEEP(claim, succession->claims, !nodes_include(*members, claim->member));
  list_vtables(succession, *members);
  succession->has_members = members->count;
  succession->is_lasting = members->count || gives_out_addresses(&reach);
  if (!problem.kind)
    succession->link = bind_successor(&reach, succession->owner, succession->circle, &problem);
  reach_free(&reach);
  return problem;
}

static struct finding draft_successor(struct load_graph *graph, struct succession *succession) {
  node_array members = {0};
  struct finding problem = obstacle_in_binaries(graph, succession);
  if (problem.kind) return problem;
  succession->kernels = find_callers(graph, succession->circle);
  succession->due = find_due(graph, succession);
  problem = obstacle_in_launchers(graph, succession);
  if (!problem.kind) problem = sort_out_plain_pointers(graph, succession, &members);
  if (!problem.kind) problem = link_successor(graph, succession, &members);
  RELEASE(members);
  return problem;
}

/* Without a successor, a call that crosses links may still work, or else ends in a CUDA error. Only
 * a tied function would compute something wrong. */
static bool can_do_without(const struct succession *succession) {
  bool newcomers_call = false, others_are_tied = false;
  EACH (node, succession->circle) {
    const struct pointer_use *use = (*node)->pointers;
    if (use->unknown.node || hides_pointers(*node)) return false;
    const bool is_new = nodes_include(succession->newcomers, *node);
    if (is_new && use->tie.node) return false;
    newcomers_call |= is_new && use->calls;
    others_are_tied |= use->tie.node != NULL;
  }
  return !newcomers_call || !others_are_tied;
}

/* A binary without stand-ins would not notice that it is barred, so it loses its link. */
static void bar(struct load_graph *graph, struct node *node, struct finding problem,
                finding_array *findings) {
  problem.node = node;
  problem.bars = node->link && (node->can_bind || node->link->real);
  node->is_barred = problem.bars;
  if (node->link && !problem.bars) link_give_up(graph, node->link);
  APPEND(*findings, problem);
}

static void plan_circle(struct load_graph *graph, node_array circle, finding_array *findings) {
  struct succession succession = {.circle = circle, .owner = circle.items[0]};
  succession.newcomers = newcomers_among(graph, circle);
  EACH (node, circle)
    if ((*node)->pointers->calls &&
        (!succession.owner->pointers->calls || (*node)->ordinal < succession.owner->ordinal))
      succession.owner = *node;
  const struct finding problem = draft_successor(graph, &succession);
  if (!problem.kind) {
    EACH (node, circle) (*node)->circle = circle.items[0];
    APPEND(graph->successions, succession);
    return;
  }
  const bool is_harmless = can_do_without(&succession);
  EACH (node, succession.newcomers) {
    if (!is_harmless) bar(graph, *node, problem, findings);
    (*node)->is_left_out = is_harmless && !(*node)->pointers->calls;
  }
  succession_free(&succession);
}

void successions_plan(struct load_graph *graph, finding_array *findings) {
  if (!graph->pointer_holders.count) return;
  bool *is_done = zeroed(graph->nodes.count, sizeof *is_done);
  EACH (node, graph->unplaced) {
    if (is_done[(*node)->ordinal]) continue;
    node_array circle = circle_around(graph, *node);
    EACH (each, circle) is_done[(*each)->ordinal] = true;
    if (needs_successor(circle))
      plan_circle(graph, circle, findings);
    else
      RELEASE(circle);
  }
  free(is_done);
}
