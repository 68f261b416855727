/* Gets the result of every slice: from the cache, from another process that is making it, or by
 * running the tools, as many at once as there are slots. */
#ifndef RDCLINK_NVLINK_SCHEDULE_H
#define RDCLINK_NVLINK_SCHEDULE_H

#include "nvlink/link_job.h"

/* False after an error or an interrupt. A slice that the tools refuse is no error here. */
bool slices_run(struct context *context, const struct recipe *recipe, slice_list slices);
/* Whether nvlink's message is about the inputs, so that the same inputs always get it. */
bool slice_failure_is_lasting(const struct slice *slice);

#endif
