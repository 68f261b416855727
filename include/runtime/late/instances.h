#pragma once

#include "abi/state.h"

struct rdclink_late *late_create(const struct rdclink_late_plan *plan);
/* Finds a bound variable in the current context, in the link that lends it. */
enum rdclink_lookup late_locate_binding(const struct rdclink_late *late,
                                        const struct rdclink_binding *binding, size_t size,
                                        struct rdclink_location *location);
