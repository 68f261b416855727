/* A companion is an archive of device-only objects, one for each module, and then a manifest. */
#pragma once

#include "format/module.h"

enum { COMPANION_VERSION = 1 };

/* "dir/libfoo.rdc.a" for "dir/libfoo.so.2.1". */
const char *companion_path(struct arena *arena, const char *library);
bool companion_is(struct bytes bytes);
problem companion_write(struct arena *arena, module_list modules, uint16_t machine,
                        bytes_list *result);
/* `name` is what the modules are to be known by. */
problem companion_read(struct arena *arena, struct bytes bytes, const char *name,
                       module_list *modules);
