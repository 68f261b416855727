#pragma once

#include "plan/graph.h"
#include "runtime/core/own.h"

/* What the successor's code is told. It is never freed. */
struct rdclink_succession *succeed_describe(const struct succession *succession);
/* Has the kernels of the circle lead to it, and its newcomers wait for it. */
void succeed_announce(const struct succession *succession, struct rdclink_late *late);
