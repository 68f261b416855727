#pragma once

#include "plan/reach.h"

/* Gives the members a late link. Returns why not, with nothing changed, if that cannot be done. */
struct finding bind_late(const struct reach *reach);
/* A late link with no members, of all that a binary offers to code that is compiled at run time.
 * It is not in the graph, and the caller frees it. NULL if a variable cannot be bound. */
struct planned_link *bind_for_guests(struct load_graph *graph, struct node *node);
