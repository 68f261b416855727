#pragma once

#include "plan/graph.h"

/* A binary may be listed more than once, and as its own partner. */
struct partners {
  node_array by_import;   /* its code names their symbols, or they hold the code of its modules */
  node_array by_variable; /* placed binaries of whose variables it has a copy */
  node_array by_call;     /* its kernels may call their functions without naming them */
  node_array by_pointer;  /* those of them with which a function's address may pass */
  bool lacks_symbol;      /* nothing defines one of its imports */
};

struct partners partners_of(struct load_graph *graph, struct node *node);
void partners_free(struct partners *partners);
/* By ordinal: whether that binary has another body for one of the node's functions or tables. The
 * caller frees it. */
bool *partners_find_twins(struct load_graph *graph, struct node *node);
