#pragma once

#include "plan/finding.h"

/* Afterwards each unplaced binary has a link, waits or is refused, and `changed` lists the links to
 * bring about. It reads and changes nothing but the graph. The caller releases the findings. */
finding_array choose_links(struct load_graph *graph);
