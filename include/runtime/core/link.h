#pragma once

#include "plan/array.h"
#include "runtime/core/own.h"

typedef ARRAY(const void *) source_array;

/* `holder` and `image` are NULL for a load-time link. */
struct rdclink_link *link_create(const struct rdclink_table *holder, const void *image,
                                 source_array sources);
/* Adds sources to a load-time link, or makes an image one of just these. False if they do not fit.
 */
bool link_extend(struct rdclink_link *link, source_array sources);
/* Registers it with cudart, the first time. */
void **link_handle(struct rdclink_link *link);
/* Tells cudart that the handle has new symbols. */
void handle_announce(void **handle, bool lasting);
void link_announce(struct rdclink_link *link);
/* Whether no launch may wait for its code to be loaded. */
bool loading_is_eager(void);
void link_destroy(struct rdclink_link *link);
/* For a driver that has started. Every doubt counts as use. */
bool link_in_use(const struct rdclink_link *link);
void link_count_as_used(struct rdclink_link *link);
