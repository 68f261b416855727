/* Inputs that nvcc must compile before they can be linked. */
#pragma once

#include "base/context.h"
#include "inputs/request.h"

/* Replaces each .cu, .ptx and .cubin input, or with nvcc's -x each file, by an object in the
 * scratch folder, in the inputs and in the words of the line. `compile` is nvcc with its options.
 * Without `for_host_link`, only the device code is kept. */
bool sources_compile(struct context *context, struct link_line *line, string_list compile,
                     bool for_host_link);
bool line_has_sources(const struct link_line *line);
/* The same for the CUDA sources of a host link, if it has clang's -fgpu-rdc. */
bool sources_compile_with_clang(struct context *context, struct link_line *line);
