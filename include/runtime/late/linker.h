#pragma once

#include "abi/state.h"
#include "patch/cubin.h"

/* PTX, a cubin or a fatbin that comes before the sources. Starts zeroed for none. */
struct extra_code {
  const void *bytes;
  size_t size;
  bool is_guest;
};

/* Links for the current GPU. Prints why if it cannot. The result is from malloc. */
struct cubin linker_link(const struct rdclink_late_plan *plan, struct extra_code extra);
/* The same, under its aliases. */
struct cubin linker_link_successor(const struct rdclink_late *late, struct extra_code extra);
/* cudart keeps the reason to itself when a load-time link fails. This links it again, once, to say
 * why. */
void linker_examine(struct rdclink_link *link);
