/* This command serves the CMake package and wrap, and is no part of the manual.
 *
 *   compile [--lto] [--visible] [--seed=SEED] [LAUNCHER... --rdclink-command] COMMAND... */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/job.h"
#include "cli/commands.h"
#include "cli/compile.h"
#include "cli/options.h"
#include "host/nvcc_compile.h"
#include "host/nvcc_wrapper.h"
#include "toolkit/compiler.h"
#include "toolkit/toolkit.h"

struct compile compile_read(struct context *context, string_list launcher, string_list command) {
  struct compile compile = {.launcher = launcher, .command = command};
  if (nvcc_command_read(context->arena, command, &compile.device, &compile.line))
    compile.device = (struct device_options){0};
  if (!nvcc_makes_rdc(&compile.device)) return compile;
  compile.nvcc = nvcc_of_command(context->arena, command);
  compile.is_wrapper = !compile.nvcc;
  if (compile.is_wrapper) compile.nvcc = nvcc_behind(context, launcher, command);
  return compile;
}

static bool is_given(const struct link_line *line, const char *flag) {
  EACH (word, line->words)
    if (strstr(*word, flag)) return true;
  const char *before = getenv("NVCC_PREPEND_FLAGS"), *after = getenv("NVCC_APPEND_FLAGS");
  return (before && strstr(before, flag)) || (after && strstr(after, flag));
}

void compile_add_rdc_flags(struct context *context, struct compile *compile, const char *seed,
                           bool is_visible) {
  struct arena *arena = context->arena;
  if (!compile->nvcc || (!seed && !is_visible)) return;
  EACH (flag, toolkit_rdc_flags(context, compile->nvcc, seed)) {
    const bool is_wanted = is_visible || !strstr(*flag, "visibility");
    if (is_wanted && !is_given(&compile->line, text_split(arena, *flag, '=').items[0]))
      PUSH(arena, compile->added, *flag);
  }
}

/* A compiler cache does not look at nvcc's variables, but it can be told of a file. */
static string_list wrapper_settings(struct context *context, string_list flags) {
  static const char *const caches[] = {"CCACHE_EXTRAFILES", "SCCACHE_EXTRAFILES"};
  struct arena *arena = context->arena;
  const char *text = text_join(arena, flags, " ");
  const char *file = scratch_write(context, text_format(arena, "flags-%zu", flags.count),
                                   one_piece(arena, bytes_of_text(text)));
  string_list settings = {0};
  PUSH(arena, settings, nvcc_flags_setting(arena, "NVCC_APPEND_FLAGS", text));
  for (size_t i = 0; file && i < COUNT_OF(caches); i++) {
    string_list files = environment_folders(arena, caches[i]);
    PUSH(arena, files, file);
    PUSH(arena, settings, text_format(arena, "%s=%s", caches[i], text_join(arena, files, ":")));
  }
  return settings;
}

static struct job job_of(struct context *context, const struct compile *compile, string_list more) {
  struct arena *arena = context->arena;
  struct job job = {.command = list_copy(arena, compile->launcher)};
  list_append(arena, &job.command, compile->command);
  string_list flags = list_copy(arena, compile->added);
  list_append(arena, &flags, more);
  if (!compile->is_wrapper)
    list_append(arena, &job.command, flags);
  else if (flags.count)
    job.settings = wrapper_settings(context, flags);
  return job;
}

string_list compile_command(struct context *context, const struct compile *compile) {
  const struct job job = job_of(context, compile, (string_list){0});
  EACH (each, job.settings) {
    const size_t length = strcspn(*each, "=");
    setenv(text_copy(context->arena, *each, length), *each + length + 1, 1);
  }
  return job.command;
}

/* Whatever keeps a file from being compiled for LTO must not fail the build, or be heard of. */
static bool compiles_for_lto(struct context *context, const struct compile *compile) {
  /* Only a wrapper knows its own default architecture. */
  if (!compile->nvcc || (compile->is_wrapper && !nvcc_archs_given(&compile->device))) return false;
  const string_list flags = nvcc_lto_flags(context, compile->nvcc, &compile->device);
  if (!flags.count) return false;
  struct job job = job_of(context, compile, flags);
  if (!job_run(context, &job) || job.status) return false;
  fputs(buffer_text(&job.output), stderr);
  return true;
}

int compile_run(struct context *context, const struct compile *compile, bool tries_lto) {
  if (tries_lto && compiles_for_lto(context, compile)) return EXIT_OK;
  if (interrupt_signal()) return EXIT_FAILED;
  const string_list command = compile_command(context, compile);
  /* Someone must stay to remove the scratch files. */
  return context->scratch ? compiler_run(context, command) : command_exec(context, command);
}

int command_compile(struct context *context, string_list arguments) {
  bool tries_lto = false, is_visible = false;
  const char *seed = NULL;
  size_t first = 0;
  for (; first < arguments.count; first++) {
    const char *word = arguments.items[first];
    if (text_equal(word, "--lto"))
      tries_lto = true;
    else if (text_equal(word, "--visible"))
      is_visible = true;
    else if (text_starts(word, "--seed="))
      seed = text_after(word, "--seed=");
    else
      break;
  }
  string_list command = {arguments.items + first, arguments.count - first, 0};
  const string_list launcher = launcher_take(&command);
  if (!command.count) return usage_error(context, "compile needs a command");
  struct compile compile = compile_read(context, launcher, command);
  compile_add_rdc_flags(context, &compile, seed, is_visible);
  return compile_run(context, &compile, tries_lto);
}
