#pragma once

#include "plan/graph.h"
#include "runtime/core/message.h"

/* Opens a group or a dropped library that a newcomer needs. It gives up the lock for that, so the
 * graph may be gone afterwards. False if nothing is missing. */
bool open_what_is_missing(struct rdclink_process *process, const struct load_graph *graph,
                          struct deferred *deferred);
