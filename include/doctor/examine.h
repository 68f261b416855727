/* Builds the proofs, runs each on each GPU, and judges what happened. */
#pragma once

#include "doctor/machine.h"
#include "doctor/proofs.h"
#include "doctor/tasks.h"

enum verdict { VERDICT_PASSED, VERDICT_FAILED, VERDICT_NOT_TRIED, VERDICT_COUNT };

struct trial {
  const struct proof *proof;
  const struct gpu *gpu; /* NULL on a machine that has none */
  enum verdict verdict;
  const char *cause;  /* NULL if it passed */
  const char *advice; /* NULL unless it ran and failed */
  string_list output; /* of the proof, or of the step of its build that failed */
};

struct examination {
  const struct machine *machine;
  task_list build;
  ARRAY(struct trial) trials; /* GPU by GPU */
  size_t counts[VERDICT_COUNT];
};

/* `time_limit` is for each proof, in seconds. NULL after an interrupt. */
const struct examination *examine(struct context *context, const struct machine *machine,
                                  unsigned time_limit);
const char *verdict_name(enum verdict verdict);
