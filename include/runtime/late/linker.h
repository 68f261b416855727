#pragma once

#include "abi/state.h"
#include "runtime/late/cubin.h"

/* Links the sources and the guest, if any, for the current GPU. Prints why if it cannot. The result
 * is from malloc. */
struct cubin linker_link(const struct rdclink_late_plan *plan, const void *guest,
                         size_t guest_size);
/* cudart keeps the reason to itself when a load-time link fails. This links it again, once, to say
 * why. */
void linker_examine(struct rdclink_link *link);
