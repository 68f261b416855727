/* Gets the result of every job: from the cache, from another process that is making it, or by
 * running the tools, as many at once as there are slots. */
#ifndef RDCLINK_NVLINK_SCHEDULE_H
#define RDCLINK_NVLINK_SCHEDULE_H

#include "nvlink/link_job.h"

/* False after an error or an interrupt. A job that the tools refuse is no error here. */
bool nvlink_jobs_run(struct context *context, nvlink_job_list jobs);
/* Whether nvlink's message is about the inputs, so that the same inputs always get it. */
bool nvlink_job_failure_is_lasting(const struct nvlink_job *job);

#endif
