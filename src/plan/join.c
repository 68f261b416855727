/* The driver links a load-time link at its first launch. Until then it can still grow. So after
 *
 *   dlopen("libcounter.so"); dlopen("libleft.so");
 *
 * libleft.so joins the link of libcounter.so, and there is one counter. A newcomer may need several
 * links. One of them grows where it is. The others must be unregistered, which a launch in another
 * thread could meet half done. */
#include "plan/join.h"

#include "plan/draft.h"
#include "plan/partners.h"

/* How many registrations with cudart the links stand for. */
static size_t count_registered(link_array links) {
  size_t count = 0;
  EACH (link, links) count += ((*link)->real != NULL) + (*link)->replaced.count;
  return count;
}

/* The newcomers that are partners of each other, and the links of their other partners. */
struct company {
  node_array newcomers;
  link_array links;
  bool *seen; /* by ordinal */
};

static bool is_built_alike(const struct node *one, const struct node *other) {
  return one->v2 && other->v2 && one->cudart == other->cudart &&
         one->v2->architectures == other->v2->architectures;
}

/* A library's own image can be given up, and its modules linked again. */
static bool is_lone_image(const struct planned_link *link) {
  return link->holder && !link->holder->is_program && node_image_stands_alone(link->holder);
}

/* Whether all of its code is known, and can go into a load-time link as it is. */
static bool can_join_whole(struct node *node) {
  const struct planned_link *link = node->link;
  if (node_is_opaque(node) || node_borrows(node)) return false;
  if (!link) return node_is_unplaced(node);
  return is_lone_image(link) || !(link->is_fixed || link->is_open || link->is_late);
}

static bool admit(struct company *company, struct node *node) {
  if (company->seen[node->ordinal]) return true;
  company->seen[node->ordinal] = true;
  if (!can_join_whole(node)) return false;
  if (company->newcomers.count && !is_built_alike(company->newcomers.items[0], node)) return false;
  if (node->link) links_add_once(&company->links, node->link);
  if (!node->link || node->link->holder) APPEND(company->newcomers, node);
  return true;
}

/* The driver's link would be slower, and its code can be copied from where it is. */
static bool runs_with_lto(const struct company *company, const struct node *node) {
  return !company->seen[node->ordinal] && node->link && node->link->holder &&
         node_has_v2_flag(node, RDCLINK_TABLE_LTO_IMAGE);
}

static bool admit_partners(struct load_graph *graph, struct company *company, struct node *node) {
  EACH (opaque, graph->opaque)
    if (node_reaches(node, *opaque)) return false;
  struct partners partners = partners_of(graph, node);
  bool admitted = !partners.lacks_symbol;
  EACH (partner, partners.by_variable) admitted &= admit(company, *partner);
  EACH (partner, partners.by_call)
    if (is_built_alike(node, *partner)) admitted &= admit(company, *partner);
  EACH (partner, partners.by_import)
    admitted &= !runs_with_lto(company, *partner) && admit(company, *partner);
  partners_free(&partners);
  return admitted;
}

/* The link that grows: one that cudart knows if there is any, and then the largest. */
static struct planned_link *choose_base(link_array links) {
  struct planned_link *base = NULL;
  EACH (link, links) {
    if ((*link)->holder) continue;
    const bool is_as_real = base && !base->real == !(*link)->real;
    if (is_as_real ? (*link)->modules.count > base->modules.count : !base || !base->real)
      base = *link;
  }
  return base;
}

static bool link_company(struct load_graph *graph, struct company *company) {
  EACH (link, company->links)
    if (!link_can_change(graph, *link)) return false;
  if (graph->launches_possible && count_registered(company->links) > 1) return false;
  struct draft draft = {.graph = graph, .base = choose_base(company->links)};
  EACH (node, company->newcomers)
    EACH_MODULE (module, *node)
      if (place_has_fatbin(module)) draft_add(&draft, module);
  EACH (link, company->links) {
    if (*link == draft.base || (*link)->holder) continue;
    EACH (module, (*link)->modules) draft_add(&draft, *module);
    EACH (member, (*link)->members) APPEND(company->newcomers, *member);
  }
  return draft_commit(&draft, company->newcomers);
}

bool join_partners(struct load_graph *graph, struct node *node) {
  struct company company = {.seen = zeroed(graph->nodes.count, sizeof(bool))};
  bool admitted = admit(&company, node);
  for (size_t i = 0; admitted && i < company.newcomers.count; i++)
    admitted = admit_partners(graph, &company, company.newcomers.items[i]);
  const bool joined = admitted && link_company(graph, &company);
  RELEASE(company.newcomers);
  RELEASE(company.links);
  free(company.seen);
  return joined;
}

/* The links that a join takes: one that grows, and others whose members move into it. */
struct merger {
  link_array links;
  struct planned_link *base;
  node_array members; /* the newcomers, and those that move */
};

/* False if a variable lives where the members cannot go. */
static bool add_links_of_variables(struct merger *merger, const struct reach *reach) {
  merger->members.count = 0;
  EACH (member, reach->scope.members) APPEND(merger->members, *member);
  EACH (variable, reach->variables) {
    struct planned_link *link = variable->node->link;
    if (!link || (variable->module != WHOLE && place_is_borrowed(*variable))) return false;
    if (variable->node->cudart != reach->scope.members.items[0]->cudart) return false;
    const size_t known = merger->links.count;
    links_add_once(&merger->links, link);
    if (merger->links.count == known) continue;
    if (!link_can_change(reach->scope.graph, link)) return false;
    if (!merger->base && !link->is_fixed)
      merger->base = link;
    else
      EACH (member, link->members) APPEND(merger->members, *member);
  }
  return true;
}

/* That an image has not run is less than certain, so while launches are possible it may only grow
 * where it is. */
static bool can_give_up(const struct load_graph *graph, link_array links, bool may_unregister) {
  if (count_registered(links) < 2) return true;
  EACH (link, links)
    if ((*link)->holder && (*link)->real && graph->launches_possible) return false;
  return may_unregister;
}

/* The members that move may use further variables, and so bring further links. */
static bool merge(struct merger *merger, const struct reach *reach, bool may_unregister) {
  if (!add_links_of_variables(merger, reach)) return false;
  if (merger->members.count == reach->scope.members.count) {
    struct finding clash;
    if (reach->problem.kind) return false;
    return can_give_up(reach->scope.graph, merger->links, may_unregister) &&
           link_of_reach(reach, merger->base, &clash);
  }
  struct scope scope = reach->scope;
  scope.members = merger->members;
  struct reach wider = reach_of_members(scope);
  const bool merged = merge(merger, &wider, may_unregister);
  reach_free(&wider);
  return merged;
}

bool join_lenders(const struct reach *reach, bool may_unregister) {
  struct merger merger = {0};
  const bool merged = merge(&merger, reach, may_unregister);
  RELEASE(merger.links);
  RELEASE(merger.members);
  return merged;
}

/* A whole binary stands in for a variable, so that its link is taken. */
bool join_callers(struct load_graph *graph, struct node *node) {
  struct partners partners = partners_of(graph, node);
  KEEP(other, partners.by_pointer, (*other)->link != node->link && is_built_alike(node, *other));
  bool can_join = partners.by_pointer.count && !node_is_opaque(node);
  EACH (other, partners.by_pointer) {
    const struct node *holder = (*other)->link->holder;
    can_join &= !(*other)->circle && link_can_change(graph, (*other)->link);
    can_join &= !holder || !node_has_v2_flag(holder, RDCLINK_TABLE_LTO_IMAGE);
  }
  if (can_join) {
    struct reach reach = reach_of_members((struct scope){.graph = graph, .members = {&node, 1, 1}});
    EACH (other, partners.by_pointer) APPEND(reach.variables, place_of_node(*other));
    can_join = join_lenders(&reach, !graph->launches_possible);
    reach_free(&reach);
  }
  partners_free(&partners);
  return can_join;
}
