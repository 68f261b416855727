/* No table can show where a function pointer goes: host code may hand it to anyone. So a pointer is
 * taken to pass between binaries that use pointers and have some relation, and on from those. They
 * form a circle. A solver and all the plugins that subclass its model are one. Two libraries that
 * merely both have virtual functions are not. */
#include "plan/circle.h"

#include "plan/partners.h"
#include "plan/pointers.h"

static bool can_be_in_circle(struct load_graph *graph, struct node *node) {
  if (!node->link || node->is_barred || node->is_left_out) return false;
  return !node_has_flag(node, RDCLINK_TABLE_SEPARATE) && pointers_are_possible(graph, node);
}

static bool uses_pointers(struct load_graph *graph, struct node *node) {
  return pointers_of(graph, node)->takes || pointers_of(graph, node)->calls;
}

static bool borrows_from(const struct node *borrower, const struct node *lender) {
  EACH (variable, borrower->link->bindings)
    if (variable->node == lender && pointers_fit_in(*variable)) return true;
  return nodes_include(borrower->pointers->lenders, lender);
}

static bool have_common_variables(const struct node *one, const struct node *other) {
  EACH (lender, one->pointers->lenders)
    if (borrows_from(other, *lender)) return true;
  return borrows_from(one, other) || borrows_from(other, one);
}

/* In one link they may share a vtable, whether or not they know each other. */
static bool are_related(const struct node *one, const struct node *other) {
  if (one->link == other->link || (one->circle && one->circle == other->circle)) return true;
  return node_reaches(one, other) || node_reaches(other, one) || have_common_variables(one, other);
}

static void add_neighbours(struct load_graph *graph, struct node *node, node_array *outsiders,
                           node_array *circle) {
  /* Those of a circle that exists have been asked before. */
  struct partners partners = node->circle ? (struct partners){0} : partners_of(graph, node);
  EACH (other, *outsiders) {
    const bool is_partner =
        nodes_include(partners.by_pointer, *other) || nodes_include(partners.by_import, *other);
    if (!is_partner && !are_related(node, *other)) continue;
    APPEND(*circle, *other);
    *other = NULL;
  }
  KEEP(other, *outsiders, *other);
  partners_free(&partners);
}

node_array circle_around(struct load_graph *graph, struct node *node) {
  node_array circle = {0}, outsiders = {0};
  bool has_other_link = false;
  if (!can_be_in_circle(graph, node)) return circle;
  EACH (other, graph->nodes) {
    if (*other == node || !can_be_in_circle(graph, *other)) continue;
    APPEND(outsiders, *other);
    has_other_link |= (*other)->link != node->link;
  }
  if (has_other_link && uses_pointers(graph, node)) {
    KEEP(other, outsiders, uses_pointers(graph, *other));
    APPEND(circle, node);
  }
  for (size_t i = 0; i < circle.count && outsiders.count; i++)
    add_neighbours(graph, circle.items[i], &outsiders, &circle);
  RELEASE(outsiders);
  return circle;
}
