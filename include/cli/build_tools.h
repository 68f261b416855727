/* The build tools that the environment alone does not reach. */
#pragma once

#include "base/context.h"

/* Runs any command under `rdclink run`, with what such a tool needs. Returns the exit status, if it
 * returns. */
int build_tool_run(struct context *context, string_list command);
