/* Runs a compile with the flags that only its own command line can decide. It serves the shims and
 * the CMake package, and is no part of the manual.
 *
 *   compile [--lto] COMMAND... */
#include <stdio.h>

#include "base/interrupt.h"
#include "base/job.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "host/nvcc_compile.h"

/* Whatever keeps a file from being compiled for LTO must not fail the build, or be heard of. */
static bool try_compile(struct context *context, string_list command, string_list flags) {
  struct job job = {.command = list_copy(context->arena, command)};
  list_append(context->arena, &job.command, flags);
  if (!job_run(context, &job) || job.status) return false;
  fputs(buffer_text(&job.output), stderr);
  return true;
}

int compile_with_lto(struct context *context, string_list command) {
  struct arena *arena = context->arena;
  struct device_options device = {0};
  struct link_line line;
  const char *nvcc = nvcc_of_command(arena, command);
  if (!nvcc || nvcc_command_read(arena, command, &device, &line) || !nvcc_makes_rdc(&device))
    return command_exec(context, command);
  const string_list flags = nvcc_lto_flags(context, nvcc, &device);
  if (flags.count && try_compile(context, command, flags)) return EXIT_OK;
  return interrupt_signal() ? EXIT_FAILED : command_exec(context, command);
}

int command_compile(struct context *context, string_list arguments) {
  if (arguments.count < 2 || !text_equal(arguments.items[0], "--lto"))
    return usage_error(context, "compile needs --lto and a command");
  return compile_with_lto(context, (string_list){arguments.items + 1, arguments.count - 1, 0});
}
