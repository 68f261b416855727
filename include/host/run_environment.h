/* The variables through which `rdclink run` reaches a build. */
#pragma once

#include "base/context.h"

/* Set for what rdclink itself starts, where the one-word compilers add nothing. */
#define INSIDE_VARIABLE "RDCLINK_INSIDE"

/* The folder of shims that is first on PATH. */
#define SHIMS_VARIABLE "RDCLINK_SHIMS"

/* Set by `rdclink run --no-image` and `--lto`. */
#define NO_IMAGE_VARIABLE "RDCLINK_NO_IMAGE"
#define LTO_VARIABLE "RDCLINK_LTO"

/* Puts shims in front of the user's compilers, and gives CMake the file `toolchain`. */
bool run_environment_enter(struct context *context, const char *toolchain);
/* Undoes that, so that a launcher which searches PATH finds the real compiler.
 * RdcLinkToolchain.cmake does the same. */
void run_environment_leave(struct arena *arena);
