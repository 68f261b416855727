/* Runs compilers and host links, and finds what they would find. */
#pragma once

#include "base/context.h"

/* Runs a command with its output passed on, and returns its exit status. */
int compiler_run(struct context *context, string_list command);
/* Runs a step on the way to a link. If it fails, its output is shown under an error that starts
 * with `purpose`. */
bool compiler_step(struct context *context, string_list command, const char *purpose);
/* Adds the words of a value such as CXX's. The path of a program is one word, spaces and all. */
problem compiler_words(struct arena *arena, const char *value, string_list *command);
/* The start of a command: a copy of `given`, or if that is empty the usual C compiler. */
string_list compiler_command(struct arena *arena, string_list given, uint16_t machine);
/* The folders that a host linker searches without being told. `sysroot` may be NULL. */
string_list system_library_folders(struct arena *arena, uint16_t machine, const char *sysroot);
/* Those of LD_LIBRARY_PATH or LIBRARY_PATH. */
string_list environment_folders(struct arena *arena, const char *variable);
/* Those of ld.so.conf. */
string_list loader_folders(struct arena *arena, const char *sysroot);
/* The folder that a run path must gain for the loader to find this library; NULL for none. */
const char *run_path_for(struct arena *arena, const char *library, uint16_t machine,
                         const char *sysroot, string_list run_path);
