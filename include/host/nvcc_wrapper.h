/* Commands that lead to nvcc without naming it: a script such as Kokkos's nvcc_wrapper, a launcher
 * that redirects g++ to one, or an MPI compiler that was told to use one. */
#pragma once

#include "base/context.h"

/* Stands between a project's launcher and the command that it launches. */
#define COMMAND_MARK "--rdclink-command"

/* Removes the launcher and the mark from `command`, and returns the launcher; none without one. */
string_list launcher_take(string_list *command);
/* The nvcc that the command would end in; NULL for none. It may run the command, with no files. */
const char *nvcc_behind(struct context *context, string_list launcher, string_list command);
/* "VARIABLE=value", with `flags` added to what that variable of nvcc's holds now. */
const char *nvcc_flags_setting(struct arena *arena, const char *variable, const char *flags);
