/* A project that knows nothing of rdclink gives its compiles none of the flags that shared device
 * code needs, and its device link none of the shared libraries. This makes up for both. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/job.h"
#include "cli/commands.h"
#include "cli/one_word.h"
#include "explain/explain.h"
#include "host/nvcc_line.h"
#include "inputs/sources.h"
#include "toolkit/compiler.h"

static bool is_given(const struct link_line *line, const char *flag) {
  FOR_EACH (word, line->words)
    if (strstr(*word, flag)) return true;
  const char *before = getenv("NVCC_PREPEND_FLAGS"), *after = getenv("NVCC_APPEND_FLAGS");
  return (before && strstr(before, flag)) || (after && strstr(after, flag));
}

/* Each flag is added if this nvcc has it and the project does not give it. */
static string_list with_rdc_flags(struct context *context, string_list command,
                                  const struct link_line *line) {
  struct arena *arena = context->arena;
  /* nvcc would hand the output's own name to a shell. */
  const struct rdclink_hash seed = hash_bytes(bytes_of_text(line->output ? line->output : ""));
  const char *const flags[][2] = {
      {"-device-entity-has-hidden-visibility", "false"},
      {"-frandom-seed", line->output ? text_format(arena, "s%s", hash_text(arena, seed)) : NULL}};
  struct job help = {0};
  LIST_ADD(arena, help.command, nvcc_of_command(arena, command), "--help");
  if (!job_run(context, &help)) return command;
  string_list longer = {0};
  list_append(arena, &longer, command);
  for (size_t i = 0; i < COUNT_OF(flags); i++) {
    const char *flag = flags[i][0], *value = flags[i][1];
    if (!value || is_given(line, flag) || !strstr(buffer_text(&help.output), flag)) continue;
    PUSH(arena, longer, text_format(arena, "%s=%s", flag, value));
  }
  return longer;
}

/* The host link sees every library and links the device code anyway, or names what is undefined. */
static int leave_to_host_link(struct context *context, const struct link_line *line) {
  struct arena *arena = context->arena;
  const char *source = scratch_write(context, "left_to_host_link.cpp", (bytes_list){0});
  if (!source) return EXIT_FAILED;
  string_list compile = nvcc_compile_command(arena, line);
  LIST_ADD(arena, compile, "-c", source, "-o", line->output ? line->output : "a_dlink.o");
  return compiler_run(context, compile);
}

static int link_device_code(struct context *context, string_list command,
                            const struct link_line *line) {
  struct job job = {0};
  LIST_ADD(context->arena, job.command, "/proc/self/exe", "wrap");
  list_append(context->arena, &job.command, command);
  if (!job_run(context, &job)) return EXIT_FAILED;
  const char *said = buffer_text(&job.output);
  if (job.status == EXIT_FAILED && strstr(said, UNDEFINED_SYMBOL) && !line_has_sources(line))
    return leave_to_host_link(context, line);
  fputs(said, stderr);
  return job.status;
}

int one_word_nvcc(struct context *context, string_list command) {
  struct device_options device = {0};
  struct link_line line;
  if (nvcc_command_read(context->arena, command, &device, &line))
    return command_wrap(context, command);
  if (device.device_link && !line.not_a_link && device.output_kind == OUTPUT_OBJECT)
    return link_device_code(context, command, &line);
  const bool rdc = device.relocatable_code || list_has(device.unsupported, "-dc") ||
                   list_has(device.unsupported, "--device-c");
  return command_wrap(context, rdc ? with_rdc_flags(context, command, &line) : command);
}
