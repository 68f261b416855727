#pragma once

#include "plan/graph.h"

/* Whether the binary offers a host symbol of this name to others. */
typedef bool export_test(const struct node *node, const char *name);
/* For the nodes from `first` on, in a complete graph: sets `adoptions`, and takes `can_bind` from
 * those that register the modules of a library without a table. */
void adoptions_settle(struct load_graph *graph, size_t first, export_test *exports);
