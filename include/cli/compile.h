/* Gives a compile of RDC the flags that only its own command can decide. */
#pragma once

#include "base/context.h"
#include "host/nvcc_line.h"

struct compile {
  string_list launcher, command;
  const char *nvcc;  /* NULL unless nvcc is to make RDC */
  bool is_wrapper;   /* the command only leads to nvcc */
  string_list added; /* for nvcc */
  struct device_options device;
  struct link_line line;
};

struct compile compile_read(struct context *context, string_list launcher, string_list command);
/* Adds the flags for shared device code that this nvcc has and the project does not give. `seed`
 * may be NULL. */
void compile_add_rdc_flags(struct context *context, struct compile *compile, const char *seed,
                           bool is_visible);
/* The command with those flags. A wrapper gets them from the environment, which this sets. */
string_list compile_command(struct context *context, const struct compile *compile);
/* Returns the exit status, if it returns. */
int compile_run(struct context *context, const struct compile *compile, bool tries_lto);
