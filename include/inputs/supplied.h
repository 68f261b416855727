/* Imports that no module of the link has to define. */
#pragma once

#include "inputs/definitions.h"
#include "inputs/device_runtime.h"

/* Those of the imports that no table of a library defines. `definers` gets the libraries that do,
 * by path. */
import_list imports_not_in_tables(struct arena *arena, const struct inputs *inputs,
                                  import_list imports, struct map *definers);
/* Those that neither the device runtime nor the driver defines. Where there is no telling, the
 * driver may. */
import_list imports_not_supplied(struct device_runtime *runtime, import_list imports);
