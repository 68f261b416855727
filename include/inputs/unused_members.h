/* A link takes every member of an archive that has RDC, as nvlink does. When that fails, it is
 * worth finding out which of them nothing uses: the host linker would never have looked at those.
 */
#ifndef RDCLINK_INPUTS_UNUSED_MEMBERS_H
#define RDCLINK_INPUTS_UNUSED_MEMBERS_H

#include "inputs/gather.h"

/* The inputs without those members, or NULL if there are none. The line must be the host link's. */
const struct inputs *inputs_without_unused_members(struct arena *arena,
                                                   const struct request *request,
                                                   const struct inputs *inputs);
/* Those of `units` that the host linker takes. */
unit_list units_in_use(struct arena *arena, const struct request *request,
                       const struct inputs *inputs, unit_list units);
/* Whether host code, by itself, would make the linker take the member that holds this module. */
bool member_serves_host(struct arena *arena, const struct request *request,
                        const struct inputs *inputs, const struct module *module);

#endif
