/* The planner. It decides from the graph alone, and changes nothing but the graph: afterwards each
 * unplaced binary has a link, waits or is refused, and `changed` lists the links to bring about.
 */
#ifndef RDCLINK_PLAN_PLAN_H
#define RDCLINK_PLAN_PLAN_H

#include "plan/finding.h"

/* The caller releases the findings. */
finding_array plan_make(struct load_graph *graph);

#endif
