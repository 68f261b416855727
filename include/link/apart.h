#pragma once

#include "link/link.h"

/* The inputs without the libraries that the planner keeps out, and with `names_libraries` set.
 * NULL if that changes nothing. */
const struct inputs *inputs_without_unrelated(const struct link *link);
