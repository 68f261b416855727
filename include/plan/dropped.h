#pragma once

#include "plan/finding.h"

/* The kernels and variables that host code of `user` names, and that their binary's image lacks.
 * The caller releases them. */
place_array dropped_named_by(struct load_graph *graph, struct node *user);
/* Sets `misses_dropped` for what the binaries that are new in the graph name. */
void dropped_note_users(struct load_graph *graph);
/* Gives a binary that has just been placed a supplement, if it needs one. */
void dropped_supply(struct load_graph *graph, struct node *user, finding_array *findings);
