/* A link takes every member of an archive that has RDC, as nvlink does. When that fails, it is
 * worth finding out which of them nothing uses: the host linker would never have looked at those.
 */
#pragma once

#include "inputs/gather.h"

/* The inputs without those members, or NULL if there are none. The line must be the host link's. */
const struct inputs *inputs_without_unused_members(struct arena *arena,
                                                   const struct request *request,
                                                   const struct inputs *inputs);
/* Those of `units` that the host linker takes. */
unit_list units_in_use(struct arena *arena, const struct request *request,
                       const struct inputs *inputs, unit_list units);
/* What host code, by itself, uses of the archives. */
const struct tracing *host_use_trace(struct arena *arena, const struct request *request,
                                     const struct inputs *inputs);
/* Whether that comes to name this device variable, other than to register it. */
bool host_may_set(const struct tracing *tracing, const struct inputs *inputs,
                  const struct module *module, const char *variable);
