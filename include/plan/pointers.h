#pragma once

#include "plan/reach.h"

/* A cheap test that reads no symbol: if it is false, the use is empty. */
bool pointers_are_possible(const struct load_graph *graph, struct node *node);
bool pointers_fit_in(struct place variable);
/* The node keeps it. */
const struct pointer_use *pointers_of(struct load_graph *graph, struct node *node);
