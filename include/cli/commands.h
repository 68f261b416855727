/* The commands. Each takes the words after its name, and returns the exit status. */
#pragma once

#include "base/context.h"

int command_run(struct context *context, string_list arguments);
int command_link(struct context *context, string_list arguments);
int command_pack(struct context *context, string_list arguments);
int command_wrap(struct context *context, string_list arguments);
int command_group(struct context *context, string_list arguments);
int command_check(struct context *context, string_list arguments);
int command_doctor(struct context *context, string_list arguments);
int command_inspect(struct context *context, string_list arguments);
int command_why(struct context *context, string_list arguments);
int command_cache(struct context *context, string_list arguments);
int command_compile(struct context *context, string_list arguments);
int command_ask(struct context *context, string_list arguments);
int command_help(struct context *context, string_list arguments);
int command_version(struct context *context, string_list arguments);
int command_cmake_include(struct context *context, string_list arguments);

/* As command_wrap, for a step of a build whose host link rdclink may wrap too. */
int command_wrap_step(struct context *context, string_list arguments, bool host_link_follows);

/* A file of the CMake package that came with this program; NULL after an error. */
const char *cmake_package_file(struct context *context, const char *name);

/* Runs the command that `words` names. */
int command_dispatch(struct context *context, string_list words);
