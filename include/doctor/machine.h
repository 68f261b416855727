/* The toolkit, the driver and the GPUs that are put to the test. */
#pragma once

#include "toolkit/toolkit.h"

struct gpu {
  const char *name;
  struct arch arch;
  const char *selector; /* the value of CUDA_VISIBLE_DEVICES that shows only this one */
  problem unserved;     /* why the toolkit has no code for it, or NULL */
};

struct machine {
  const struct toolkit *toolkit;
  const char *toolkit_release;
  const char *driver_release, *driver_cuda; /* "580.65.06" and "13.0"; NULL if not known */
  ARRAY(struct gpu) gpus;
  problem no_gpus; /* why there are none, or NULL */
  arch_list archs; /* to build for; never empty */
};

/* The sources must be in the scratch folder. NULL after an error or an interrupt. */
const struct machine *machine_survey(struct context *context, const struct toolkit *toolkit,
                                     unsigned time_limit);
