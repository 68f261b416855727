#pragma once

#include "plan/reach.h"

/* What ties functions to their link. Each is a place without a node if there is none. */
struct ties {
  struct place lasting;  /* nothing can be done about it */
  struct place constant; /* a variant would move it to global memory */
};

/* Of the functions that pointers may lead to across the border, if `reach` became a late link. */
struct ties pointers_across_binding(const struct reach *reach);
/* What ties the functions whose address a placed binary takes. */
struct place pointers_tie_of(struct load_graph *graph, struct node *node);
