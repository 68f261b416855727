#include "cli/one_word.h"

#include <stdlib.h>

#include "base/interrupt.h"
#include "base/job.h"
#include "base/path.h"
#include "cli/build_tools.h"
#include "host/nvcc_line.h"
#include "host/run_environment.h"
#include "host/shims.h"
#include "toolkit/compiler.h"
#include "toolkit/toolkit.h"

bool one_word_is(struct arena *arena, const char *path) {
  return text_among(path_name(path), "rdclink-cc rdclink-c++ rdclink-nvcc") ||
         shim_command(arena, path).count;
}

static string_list installed_command(struct context *context, const char *name) {
  struct arena *arena = context->arena;
  const bool is_cc = text_equal(name, "rdclink-cc"), is_nvcc = text_equal(name, "rdclink-nvcc");
  const char *variable = is_nvcc ? "RDCLINK_NVCC" : is_cc ? "RDCLINK_CC" : "RDCLINK_CXX";
  const char *value = getenv(variable);
  string_list command = {0};
  problem failure = value ? compiler_words(arena, value, &command) : NULL;
  /* It may lead back to this program. */
  unsetenv(variable);
  if (failure) diag_error(context, "%s: %s", variable, failure);
  if (failure || command.count) return command;
  const struct toolkit *toolkit = is_nvcc ? toolkit_find(context, NULL, true) : NULL;
  if (toolkit) PUSH(arena, command, toolkit->nvcc);
  if (!is_nvcc) PUSH(arena, command, is_cc ? "cc" : "c++");
  return command;
}

int one_word_run(struct context *context, const char *path, string_list arguments) {
  struct arena *arena = context->arena;
  string_list command = shim_command(arena, path);
  if (text_among(path_name(path), SHIMMED_TOOLS)) {
    list_append(arena, &command, arguments);
    return build_tool_run(context, command);
  }
  const bool inside = getenv(INSIDE_VARIABLE);
  setenv(INSIDE_VARIABLE, "1", 1);
  if (command.count) shim_enter(arena, path);
  /* CMake links with the host compiler that nvcc's PATH leads to, so that stays a shim. */
  if (inside || command.count != 1 || !nvcc_of_command(arena, command))
    run_environment_leave(arena);
  if (!command.count) command = installed_command(context, path_name(path));
  if (context->errors) return EXIT_FAILED;
  list_append(arena, &command, arguments);
  if (inside) return command_exec(context, command);
  interrupt_install();
  return one_word_compiler(context, command);
}
