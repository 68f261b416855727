/* The whole of a link, for link, pack, group and wrap alike. */
#pragma once

#include "base/context.h"
#include "inputs/request.h"

/* Returns the exit status. */
int link_run(struct context *context, const struct request *request);
