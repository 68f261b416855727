/* A folder or a wheel, as the processes that its binaries would make. */
#pragma once

#include "base/context.h"

typedef ARRAY(string_list) process_list;

bool package_is(const char *path);
/* The folder that has its files: for a wheel, one in the scratch folder. NULL after an error. */
const char *package_open(struct context *context, const char *path);
/* Each program by itself, and then together the libraries that nothing else there needs. */
process_list package_processes(struct context *context, const char *folder);
