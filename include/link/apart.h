#pragma once

#include "link/link.h"

/* The inputs without the libraries that the planner keeps out, or NULL if there are none. */
const struct inputs *inputs_without_unrelated(const struct link *link);
