#pragma once

#include "link/link.h"
#include "link/table_writer.h"

/* Returns the finished table. What it refers to is in the object, but it is not yet there itself.
 */
struct table_writer table_contents_write(const struct link *link, struct object *object);
