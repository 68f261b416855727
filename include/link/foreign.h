/* Libraries that were built without rdclink, and whose device link or cudart is their own. */
#ifndef RDCLINK_LINK_FOREIGN_H
#define RDCLINK_LINK_FOREIGN_H

#include "link/select.h"

/* The modules that the selection needs from them, flagged as copied or adopted. */
choice_list foreign_modules_needed(struct context *context, const struct role *role,
                                   const struct inputs *inputs, const struct selection *selection);

#endif
