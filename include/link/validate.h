/* Refuses inputs that cannot make a sound binary, before any work is done. */
#pragma once

#include "inputs/gather.h"

void inputs_validate(struct context *context, const struct request *request,
                     const struct inputs *inputs);
/* The objects with RDC that were compiled without -fPIC. */
string_list inputs_only_for_programs(struct arena *arena, const struct inputs *inputs);
