#pragma once

#include "plan/finding.h"

/* For a binary that has just been placed. */
void hazards_find(struct load_graph *graph, struct node *newcomer, finding_array *findings);
