/* The part of a table from which the planner works: what each module defines, needs and uses. */
#pragma once

#include "link/link.h"
#include "link/table_writer.h"

/* Also sets the header's identity and architectures. */
void table_symbols_add(const struct link *link, struct table_writer *table,
                       struct rdclink_table_v2 *header);
