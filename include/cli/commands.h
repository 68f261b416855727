/* The commands. Each takes the words after its name, and returns the exit status. */
#ifndef RDCLINK_CLI_COMMANDS_H
#define RDCLINK_CLI_COMMANDS_H

#include "base/context.h"

int command_run(struct context *context, string_list arguments);
int command_link(struct context *context, string_list arguments);
int command_pack(struct context *context, string_list arguments);
int command_wrap(struct context *context, string_list arguments);
int command_group(struct context *context, string_list arguments);
int command_check(struct context *context, string_list arguments);
int command_inspect(struct context *context, string_list arguments);
int command_why(struct context *context, string_list arguments);
int command_cache(struct context *context, string_list arguments);
int command_help(struct context *context, string_list arguments);
int command_version(struct context *context, string_list arguments);
int command_cmake_include(struct context *context, string_list arguments);

/* A file of the CMake package that came with this program; NULL after an error. */
const char *cmake_package_file(struct context *context, const char *name);

/* Runs the command that `words` names. */
int command_dispatch(struct context *context, string_list words);

#endif
