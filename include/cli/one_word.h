/* rdclink under the name of a compiler: rdclink-cc, rdclink-c++, rdclink-nvcc, or a shim. */
#pragma once

#include "base/context.h"

/* Whether the program that was started as `path` stands for a compiler. */
bool one_word_is(struct arena *arena, const char *path);
/* Runs that compiler behind wrap. Returns the exit status. */
int one_word_run(struct context *context, const char *path, string_list arguments);
/* The same for a whole command. */
int one_word_compiler(struct context *context, string_list command);
