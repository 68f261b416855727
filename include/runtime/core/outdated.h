#pragma once

#include "plan/array.h"
#include "runtime/core/object.h"

typedef ARRAY(const struct rdclink_link *) outdated_links;

/* Adds the links that the code of release 1.0.0 in this file may change. */
void outdated_list_links(const struct object *object, outdated_links *links);
/* Whether the binary is left to that code. If not, that code is kept away from it. */
bool outdated_check(const struct object *object, const struct table_search *search,
                    outdated_links links);
