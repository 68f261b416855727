#pragma once

#include "runtime/core/cudart.h"

/* As USE(ASKS), or USE(LAUNCHES, .stream = stream). */
#define USE(...) \
  (&(struct rdclink_use){sizeof(struct rdclink_use), .kind = RDCLINK_USE_##__VA_ARGS__})

/* Whether it has a route, and one that can be told what the call does. */
bool use_is_late(word host);
bool use_is_full(word host);
/* What cudart must be given for a host address. If nothing will do, it is an address that cudart
 * does not know, so that the call fails. */
word use_variable_address(word host);
word use_kernel(word host, const struct rdclink_use *use);
/* The same for a launch, which no takeover may overlap until it has ended. */
word use_begin_launch(word host, const struct rdclink_use *use);
void use_end_launch(void);
/* Whether a successor may come to take over kernels that this binary launches. */
bool use_may_yield(void);
/* Asks its full routes. Gives 0 if they fail, and the address itself if none has it. */
word use_fully(word host, const struct rdclink_use *use);
/* Whether this binary's launches must fail. */
bool use_is_barred(void);
/* Whether any late link wants to hear of writes and of graphs. */
bool use_is_watched(void);
/* Tells those. False if the call must fail. */
bool use_announce(const struct rdclink_use *use);
