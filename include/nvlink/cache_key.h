/* The key of a slice: everything that its result depends on, as tagged lines of text. */
#ifndef RDCLINK_NVLINK_CACHE_KEY_H
#define RDCLINK_NVLINK_CACHE_KEY_H

#include "nvlink/link_job.h"

/* The lines that all slices of the recipe share. */
const char *cache_key_common(struct arena *arena, const struct recipe *recipe);
const char *cache_key(struct arena *arena, const struct recipe *recipe, const char *common,
                      const struct slice *slice);
/* Prints the key, and after a miss how it differs from the nearest one in the cache. */
void cache_key_explain(struct context *context, const struct recipe *recipe,
                       const struct slice *slice, bool hit);

#endif
