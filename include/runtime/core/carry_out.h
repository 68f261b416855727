#pragma once

#include "plan/graph.h"
#include "runtime/core/message.h"

/* Brings about the links that the last plan changed. False if a launch came first, which voids the
 * plan. */
bool carry_out(struct rdclink_process *process, const struct load_graph *graph,
               struct deferred *deferred);
/* Has `owner` make a late link, and keeps its lenders loaded. */
struct rdclink_late *carry_out_late(const struct load_graph *graph, const struct planned_link *link,
                                    const struct node *owner, struct deferred *deferred);
