/* Libraries that were built without rdclink, and whose device link or cudart is their own. */
#pragma once

#include "link/select.h"

/* The modules that the selection needs from them, flagged as copied or adopted. */
choice_list foreign_modules_needed(struct context *context, struct role role,
                                   const struct inputs *inputs, const struct selection *selection);
