/* The options that nvlink's own LTO would give its two halves. */
#pragma once

#include "lto/program.h"

struct lto_flags {
  string_list optimize, assemble;
  bool warnings_are_errors;
};

/* Tells why the options need nvlink's own link, if so. */
problem lto_flags_find(struct arena *arena, const struct nvlink_job *link,
                       const struct lto_program *program, struct lto_flags *flags);
