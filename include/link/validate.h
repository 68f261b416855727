/* Refuses inputs that cannot make a sound binary, before any work is done. */
#ifndef RDCLINK_LINK_VALIDATE_H
#define RDCLINK_LINK_VALIDATE_H

#include "inputs/gather.h"

void inputs_validate(struct context *context, const struct request *request,
                     const struct inputs *inputs);

#endif
