#pragma once

#include "runtime/late/instances.h"

/* Lets an instance of a successor serve in the current context, unless it does already. `kernels`
 * has the host addresses of those that it takes over, and their names. `complains`: a newcomer
 * depends on it, so it waits a little for a graph to go, and says what stands in the way. */
bool takeover_complete(struct instances *instances, struct instance *instance,
                       const struct rdclink_kernel *kernels, bool complains);
