#pragma once

#include "plan/reach.h"

/* Each returns false, with nothing changed, if it cannot be done. */
/* Joins the links of all the node's partners, whole. */
bool join_partners(struct load_graph *graph, struct node *node);
/* Joins the links in which the variables of `reach` live, and takes only the code that is needed.
 * `may_unregister` allows that for several links that cudart knows. */
bool join_lenders(const struct reach *reach, bool may_unregister);
/* The same for the links that the node's function pointers may pass to or from. */
bool join_callers(struct load_graph *graph, struct node *node);
