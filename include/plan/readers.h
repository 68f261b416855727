#pragma once

#include "plan/reach.h"

/* The kernels of `reach` that can read a __constant__ of another link. The caller releases them. */
key_array readers_of_constants(const struct reach *reach);
