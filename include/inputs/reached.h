/* The second half of gathering, which only a link with work to do needs: the device code of the
 * libraries that the line reaches. */
#pragma once

#include "inputs/gather.h"

/* Fills `code`, and adds to `files`. */
void inputs_read_libraries(struct context *context, const struct request *request,
                           struct inputs *inputs);
/* None for a library that is not in `code`. */
module_list inputs_modules_of(const struct inputs *inputs, const struct library *library);
