#pragma once

#include "runtime/late/mirror.h"

/* The plan is the start of a rdclink_full_plan. */
struct rdclink_late *late_create(const struct rdclink_late_plan *plan);
/* For one that this binary made: has it watch the mirrors of other code. */
void late_watch(struct rdclink_late *late, struct mirrors *mirrors);
