/* What PTX may do to its global variables. */
#pragma once

#include "base/map.h"

enum access {
  ACCESS_LOAD = 1 << 0,   /* by a load that allows for writes by others */
  ACCESS_ESCAPE = 1 << 1, /* its address goes where it cannot be followed */
  ACCESS_STORE = 1 << 2,
};

/* `variables` leads from each name of interest to an `unsigned`, which gets its access bits. */
void ptx_find_accesses(struct bytes ptx, const struct map *variables);
