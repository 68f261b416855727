/* A kernel reads __constant__ variables from its own image's bank, so one of another image cannot
 * be bound there. In a module's variant they are ordinary global variables, which can. */
#pragma once

#include "format/fatbin.h"

/* Ends with a NUL, as in a fatbin. */
struct bytes ptx_without_constants(struct arena *arena, struct bytes ptx);
/* A fatbin of the rewritten PTX; empty if there is no PTX to rewrite. */
bytes_list variant_build(struct arena *arena, const struct fatbin *fatbin);
