#pragma once

#include "link/link.h"

/* Whether either list would lower the other, or lacks an architecture that the other has. */
bool lowering_between(const struct link *link, module_list one, module_list other);
/* Names the module that lowers the architecture of other binaries' code, if there is one. */
void lowering_warn(const struct link *link);
