#pragma once

#include "plan/reach.h"

/* Each gives what ties a function to its link, or a place without a node if nothing does. */
/* Of the functions that pointers may lead to across the border, if `reach` became a late link. */
struct place pointers_across_binding(const struct reach *reach);
/* Of the functions whose address a placed binary takes. */
struct place pointers_tie_of(struct load_graph *graph, struct node *node);
