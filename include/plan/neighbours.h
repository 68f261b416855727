/* The quick way into a load-time link: join the links of all that a binary names. Each of those
 * already has what its members need, so the cost is that of the newcomer's own symbols. */
#ifndef RDCLINK_PLAN_NEIGHBOURS_H
#define RDCLINK_PLAN_NEIGHBOURS_H

#include "plan/graph.h"

/* False, with nothing changed, if a closer look is needed. */
bool neighbours_join(struct load_graph *graph, struct node *node);

#endif
