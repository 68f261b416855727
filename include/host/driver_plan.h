/* What a compiler driver would give the linker. Its specs, its configuration files, -B and the
 * environment all add to the line, so only the driver can tell. */
#pragma once

#include "base/context.h"
#include "host/link_line.h"

struct driver_plan {
  string_list question;  /* the driver with its options; empty for a device link of nvcc's */
  const char *program;   /* that it would run: collect2, a linker, or a wrapper around one */
  struct link_line line; /* of that program, without the objects */
};

/* These run the driver in a way that links nothing. NULL if it does not answer. */
const struct driver_plan *driver_plan_of_line(struct context *context, const struct link_line *line,
                                              bool is_device_link);
const struct driver_plan *driver_plan_of_command(struct context *context, string_list command);
/* The folders that the plan's linker searches last, by itself. "=" stands for the sysroot. Only
 * GNU ld tells. */
string_list driver_plan_linker_folders(struct context *context, const struct driver_plan *plan);
