#pragma once

#include "runtime/core/cudart.h"
#include "runtime/late/holds.h"

/* What launch_begin tells launch_end. */
struct launch {
  const void *yielding; /* the kernel, if a successor may take it over; or NULL */
  struct capture capture;
};

/* Answers __cudaGetKernel, with which <<<>>> asks once for each kernel what to launch. */
word launch_get_token(word *token, word kernel);
/* Gives what cudart must launch. `given` is a host address; or with `by_handle`, that answer. */
word launch_begin(struct launch *launch, word given, bool by_handle, void *stream);
void launch_end(const struct launch *launch, bool has_failed);
