/* libcudadevrt.a: the one module behind launches from the device and grid synchronization. */
#pragma once

#include "inputs/gather.h"
#include "toolkit/toolkit.h"

/* It is read when something first asks. Starts with its first four fields. */
struct device_runtime {
  struct context *context;
  const struct request *request;
  const struct inputs *inputs;
  const struct toolkit *toolkit; /* may be NULL */
  bool sought;
  const char *path;            /* NULL if there is none */
  const struct module *module; /* NULL if there is none, or after an error */
  struct map symbols;
};

const struct module *device_runtime_module(struct device_runtime *runtime);
/* Its `struct device_symbol` of that name: a definition, or what it needs of the driver. Or NULL.
 */
const struct device_symbol *device_runtime_symbol(struct device_runtime *runtime, const char *name);
