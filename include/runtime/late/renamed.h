#pragma once

#include "abi/state.h"

/* A source of a successor's plan, as the linker must get it: that source itself, or a copy from
 * malloc with its binary's aliases. If it cannot be had, this prints why, and returns NULL. */
const void *renamed_source(const struct rdclink_late *successor, size_t index);
