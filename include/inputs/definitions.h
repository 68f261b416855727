/* Which module defines each device symbol. Reading this decompresses all the code, so the passes
 * ask for it only when they must. */
#pragma once

#include "base/map.h"
#include "format/module.h"

struct definition {
  const struct module *module;
  const struct device_symbol *symbol;
};

/* From name to `struct definition`, for the visible symbols. The first one wins. */
struct map definitions_index(struct arena *arena, module_list modules);

/* A symbol that modules use and do not define. */
struct import {
  const char *name;
  module_list users;
};
typedef ARRAY(struct import *) import_list;

/* What `users` import and `defined` lacks, in order of first use. */
import_list imports_missing(struct arena *arena, module_list users, const struct map *defined);
/* Adds a user to the import called `name`. */
void import_add(struct arena *arena, import_list *imports, struct map *by_name, const char *name,
                const struct module *user);
