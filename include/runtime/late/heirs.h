#pragma once

#include "abi/state.h"

/* Puts the route in front of all others for this host address. Needs the lock. If it answers with
 * that address, the next one is asked, and after the last the kernel stays where it was. */
void heirs_add(const void *host, struct rdclink_full_route *route);
