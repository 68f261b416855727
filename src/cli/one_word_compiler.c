/* A project that knows nothing of rdclink gives its compiles none of the flags that shared device
 * code needs, and its device link none of the shared libraries. This makes up for both. */
#include "base/hash.h"
#include "base/path.h"
#include "cli/commands.h"
#include "cli/compile.h"
#include "cli/one_word.h"
#include "host/run_environment.h"
#include "inputs/sources.h"

static const char *real_place(struct arena *arena, const char *path) {
  const char *folder = path_real(arena, path_folder(arena, path_absolute(arena, path)));
  return folder ? path_join(arena, folder, path_name(path)) : path_absolute(arena, path);
}

/* A module's id has the path of its source already. The seed tells apart the compiles of one
 * source: by the way from it to the output, which stays when the whole tree moves, and by their
 * macros. */
static const char *seed_of(struct arena *arena, const struct compile *compile) {
  const struct link_line *line = &compile->line;
  const char *folder = compile->device.output_folder ? compile->device.output_folder : ".";
  const char *output =
      real_place(arena, path_join(arena, folder, line->output ? line->output : "-"));
  const char *source = "-";
  EACH (input, line->inputs)
    if (!input->is_library_name && path_is_file(input->name)) source = input->name;
  const char *way = path_relative(arena, path_folder(arena, real_place(arena, source)), output);
  struct rdclink_hash seed = hash_bytes(bytes_of_text(way));
  for (size_t i = 1; i < line->words.count; i++) {
    const char *word = line->words.items[i];
    if (text_starts(word, "-D") || text_among(line->words.items[i - 1], "-D --define-macro"))
      seed = hash_chain(seed, hash_bytes(bytes_of_text(word)));
  }
  return hash_text(arena, seed);
}

int one_word_compiler(struct context *context, string_list command) {
  struct compile compile = compile_read(context, (string_list){0}, command);
  const struct device_options *device = &compile.device;
  if (device->device_link && !compile.line.not_a_link && device->output_kind == OUTPUT_OBJECT)
    return command_wrap_step(context, command, !line_has_sources(&compile.line));
  if (!compile.nvcc) return command_wrap(context, command);
  compile_add_rdc_flags(context, &compile, seed_of(context->arena, &compile), true);
  return compile.line.not_a_link ? compile_run(context, &compile, setting(LTO_VARIABLE))
                                 : command_wrap(context, compile_command(context, &compile));
}
