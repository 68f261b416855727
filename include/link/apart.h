/* One image can harm libraries that have nothing to do with each other: by a clash of names, a full
 * constant bank, or a lower architecture. Those stay out of it, and the driver links them. */
#ifndef RDCLINK_LINK_APART_H
#define RDCLINK_LINK_APART_H

#include "link/link.h"

/* Whether the link worked, but serves some module worse than a link of its own would. */
bool image_does_harm(const struct link *link);
/* The inputs without the libraries that should stay out, or NULL if there are none. */
const struct inputs *inputs_without_unrelated(const struct link *link);
/* Names the module that lowers the architecture of other binaries' code, if there is one. */
void warn_of_lowering(const struct link *link);

#endif
