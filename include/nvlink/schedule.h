/* Gets the result of every job: from the cache, from another process that is making it, or by
 * running the tools, as many at once as there are slots and the longest first. */
#pragma once

#include "nvlink/link_job.h"

struct schedule;
/* Called when a job has its result or has failed. It may add jobs. */
typedef void job_sequel(struct schedule *schedule, struct nvlink_job *job, void *owner);

struct schedule *schedule_create(struct context *context);
/* The job must stay where it is. `sequel` may be NULL. */
void schedule_add(struct schedule *schedule, struct nvlink_job *job, job_sequel *sequel,
                  void *owner);
/* Forgets the jobs of this owner that have not started. */
void schedule_drop(struct schedule *schedule, const void *owner);
/* False after an error or an interrupt. A job that the tools refuse is no error here. */
bool schedule_run(struct schedule *schedule);

/* For a link whose result is made by other jobs: takes it from the cache, or puts it there. */
bool nvlink_job_load(struct context *context, struct nvlink_job *job);
void schedule_store(struct schedule *schedule, const struct nvlink_job *job);
/* Whether nvlink ran to its end and refused the code. */
bool nvlink_job_failure_is_in_code(const struct nvlink_job *job);
/* Whether nvlink's message is about the inputs, so that the same inputs always get it. */
bool nvlink_job_failure_is_lasting(const struct nvlink_job *job);
