/* The planner. It decides from the scene alone, and changes nothing but the scene: afterwards each
 * unsettled binary has a link, waits or is refused, and `changed` lists the links to bring about.
 */
#ifndef RDCLINK_PLAN_PLAN_H
#define RDCLINK_PLAN_PLAN_H

#include "plan/finding.h"

/* The caller releases the findings. */
finding_array plan_make(struct scene *scene);

#endif
