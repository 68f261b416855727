#pragma once

#include "plan/graph.h"

/* Whether the image of `holder` has the present code of `node`. */
bool coverage_includes(const struct node *holder, const struct node *node);
/* Whether it has, and was linked for that binary and not for another with its code. */
bool coverage_is_meant_for(const struct load_graph *graph, const struct node *holder,
                           const struct node *node);
/* Lists the loaded binaries that the image covers. Returns the library that makes it out of date,
 * or NULL. */
const char *coverage_list(const struct load_graph *graph, struct node *holder, node_array *covered);
bool coverage_has_member(const struct node *group, const struct node *node);
