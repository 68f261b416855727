/* A host link with the device link or the pack in front of it. */
#ifndef RDCLINK_LINK_DELIVER_WRAPPED_H
#define RDCLINK_LINK_DELIVER_WRAPPED_H

#include "inputs/gather.h"

/* Returns the exit status. */
int wrap_link(struct context *context, const struct request *request, struct inputs *inputs);

#endif
