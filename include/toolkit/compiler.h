/* Runs compilers and host links, and finds what they would find. */
#ifndef RDCLINK_TOOLKIT_COMPILER_H
#define RDCLINK_TOOLKIT_COMPILER_H

#include "base/context.h"

/* Runs a command with its output passed on, and returns its exit status. */
int compiler_run(struct context *context, string_list command);
/* Runs a step on the way to a link. If it fails, its output is shown under an error that starts
 * with `purpose`. */
bool compiler_step(struct context *context, string_list command, const char *purpose);
/* The usual C compiler for a machine. */
const char *compiler_default(struct arena *arena, uint16_t machine);
/* The folders that a host linker searches without being told. `sysroot` may be NULL. */
string_list system_library_folders(struct arena *arena, uint16_t machine, const char *sysroot);
/* Those of LD_LIBRARY_PATH or LIBRARY_PATH. */
string_list environment_folders(struct arena *arena, const char *variable);
/* Those of ld.so.conf. */
string_list loader_folders(struct arena *arena, const char *sysroot);

#endif
