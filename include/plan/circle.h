#pragma once

#include "plan/graph.h"

/* The placed binaries among which the function pointers of this one may pass, itself first. Empty
 * if it has none. The caller releases them. */
node_array circle_around(struct load_graph *graph, struct node *node);
