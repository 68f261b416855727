#pragma once

#include "inputs/gather.h"
#include "plan/graph.h"

/* The undefined host symbols of `library`, or for NULL those of the binary that is being linked. */
string_list host_imports_of(struct arena *arena, const struct inputs *inputs,
                            const struct library *library);
/* Whether the host code among the inputs may launch a kernel of a library, or name a variable.
 * `graph` has the output first, and then the libraries, each with its `struct library` as `object`.
 */
bool host_code_names_libraries(struct arena *arena, const struct inputs *inputs,
                               const struct load_graph *graph);
