#pragma once

#include "plan/graph.h"

/* A binary may be listed more than once, and as its own partner. */
struct partners {
  node_array by_symbol;  /* it names their symbols, or has a copy of their variables */
  node_array by_pointer; /* placed binaries that a function's address may pass to or from */
  bool lacks_symbol;     /* nothing defines one of its imports */
};

struct partners partners_of(struct load_graph *graph, struct node *node);
void partners_free(struct partners *partners);
