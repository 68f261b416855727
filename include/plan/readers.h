#pragma once

#include "plan/reach.h"

/* The caller releases what these give. */
/* The kernels of `reach` that can read a __constant__ of another link. */
key_array readers_of_constants(const struct reach *reach);
/* Those that can call through a pointer. */
place_array callers_of_pointers(const struct reach *reach);
