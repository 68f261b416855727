#pragma once

#include "plan/finding.h"

/* For the binaries that this plan has placed: adds to `successions`, or bars them. */
void successions_plan(struct load_graph *graph, finding_array *findings);
