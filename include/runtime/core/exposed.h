#pragma once

#include "runtime/core/own.h"

/* This binary may from now on write the variable at this device address unseen. */
void exposed_add(void *address);
void exposed_forget(void);
/* Whether the calls of that binary pass through stand-ins that keep such a list. */
bool exposed_is_kept_by(const struct rdclink_state *state);
/* It asks all the loaded binaries. */
bool exposed_by_any(const void *address);
