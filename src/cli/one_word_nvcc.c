/* A project that knows nothing of rdclink gives its compiles none of the flags that shared device
 * code needs, and its device link none of the shared libraries. This makes up for both. */
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "cli/commands.h"
#include "cli/one_word.h"
#include "host/nvcc_compile.h"
#include "host/run_environment.h"
#include "inputs/sources.h"
#include "toolkit/toolkit.h"

static bool is_given(const struct link_line *line, const char *flag) {
  EACH (word, line->words)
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
  const string_list flags = toolkit_rdc_flags(context, nvcc_of_command(arena, command),
                                              line->output ? hash_text(arena, seed) : NULL);
  string_list longer = list_copy(arena, command);
  EACH (flag, flags)
    if (!is_given(line, text_split(arena, *flag, '=').items[0])) PUSH(arena, longer, *flag);
  return longer;
}

int one_word_nvcc(struct context *context, string_list command) {
  struct device_options device = {0};
  struct link_line line;
  if (nvcc_command_read(context->arena, command, &device, &line))
    return command_wrap(context, command);
  if (device.device_link && !line.not_a_link && device.output_kind == OUTPUT_OBJECT)
    return command_wrap_step(context, command, !line_has_sources(&line));
  if (nvcc_makes_rdc(&device)) command = with_rdc_flags(context, command, &line);
  return line.not_a_link && setting(LTO_VARIABLE) ? compile_with_lto(context, command)
                                                  : command_wrap(context, command);
}
