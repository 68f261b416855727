#pragma once

#include "plan/finding.h"

/* Places every unplaced binary that an image can serve, and reports those that are out of date. */
void images_use(struct load_graph *graph, finding_array *findings);
