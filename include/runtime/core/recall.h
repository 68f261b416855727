#pragma once

#include "plan/graph.h"

/* Gives the nodes from `first` on the links that their states have. */
void recall_links(struct load_graph *graph, size_t first);
