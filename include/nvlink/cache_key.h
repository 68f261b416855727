/* The key of a job: everything that its result depends on, as tagged lines of text. */
#pragma once

#include "nvlink/link_job.h"

/* Whether a key can cover all that the tools read. If not, --explain-cache says so here. */
bool cache_key_is_possible(struct context *context, const struct nvlink_settings *settings);
/* The lines that all jobs with these settings share. */
const char *cache_key_of_tools(struct arena *arena, const struct nvlink_settings *settings);
/* The lines that device LTO in parts adds to those. */
const char *cache_key_of_parts(struct arena *arena, const struct nvlink_settings *settings);
const char *cache_key(struct arena *arena, const struct nvlink_job *job);
/* Prints the key, and after a miss how it differs from the nearest one in the cache. */
void cache_key_explain(struct context *context, const struct nvlink_job *job, bool hit);
