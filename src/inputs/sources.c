#include "inputs/sources.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "format/offload.h"
#include "inputs/units.h"
#include "toolkit/compiler.h"

static bool is_source(const struct link_line *line, const struct line_input *input) {
  const char *name = input->name;
  /* What an option holds goes to the linker as it is. */
  if (input->is_library_name || line->words.items[input->words.first] != name) return false;
  const char *ending = strrchr(name, '.');
  if (line->is_wrapper && ending && text_among(ending, ".cpp .cxx .cc .C .c++")) return true;
  return (line->is_nvcc && line->language) || text_ends(name, ".cu") || text_ends(name, ".ptx") ||
         text_ends(name, ".cubin");
}

bool line_has_sources(const struct link_line *line) {
  EACH (input, line->inputs)
    if (is_source(line, input)) return true;
  return false;
}

static const char *keep_device_code(struct context *context, const char *object, const char *name) {
  struct arena *arena = context->arena;
  unit_list units = {0};
  module_list modules = {0};
  problem failure = units_of_file(arena, object, &units);
  if (!failure) failure = modules_read(arena, &units.items->elf, name, &modules);
  if (!failure && modules.count != 1) failure = "nvcc made no relocatable device code of it";
  if (!failure)
    return scratch_write(context, text_format(arena, "%s.fatbin", path_name(object)),
                         one_piece(arena, modules.items[0]->fatbin.bytes));
  diag_error(context, "%s: %s", name, failure);
  return NULL;
}

static void replace_source(struct arena *arena, struct link_line *line, struct line_input *input,
                           const char *object) {
  PUSH(arena, line->response_files, input->name);
  input->source = input->name;
  input->name = object;
}

/* The language that -x has set for the word at `index`, and where; NULL for none. */
static const char *language_at(const struct link_line *line, size_t index, size_t *place) {
  while (index-- > line->driver_end) {
    const char *joined = text_after(line->words.items[index], "-x");
    if (!joined) continue;
    *place = index + !*joined;
    const char *language = *joined ? joined : line->words.items[*place];
    return text_equal(language, "none") ? NULL : language;
  }
  return NULL;
}

/* The line as a compile of this one input, which keeps its place behind any -x. */
static string_list clang_compile_command(struct arena *arena, const struct link_line *line,
                                         const struct line_input *source, const char *object) {
  bool *dropped = arena_alloc(arena, line->words.count);
  EACH (input, line->inputs)
    for (size_t i = input->words.first; input != source && i <= input->words.last; i++)
      dropped[i] = true;
  string_list command = list_copy(arena, line->launcher);
  for (size_t i = 0; i < line->words.count; i++)
    if (!dropped[i]) PUSH(arena, command, line->words.items[i]);
  /* The last -o wins. */
  LIST_ADD(arena, command, "-Qunused-arguments", "-c", "-o", object);
  return command;
}

static bool asks_clang_for_rdc(const struct link_line *line) {
  bool asks = false;
  EACH (word, line->words)
    if (text_among(*word, "-fgpu-rdc -fcuda-rdc -fno-gpu-rdc -fno-cuda-rdc"))
      asks = !text_starts(*word, "-fno");
  return asks;
}

bool sources_compile_with_clang(struct context *context, struct link_line *line) {
  struct arena *arena = context->arena;
  if (line->is_nvcc || !asks_clang_for_rdc(line)) return true;
  index_list languages = {0};
  bool offloads = false;
  EACH (input, line->inputs) {
    if (input->is_library_name || line->words.items[input->words.first] != input->name) continue;
    size_t place = 0;
    const char *language = language_at(line, input->words.first, &place);
    if (language ? !text_among(language, "cuda cu") : !text_ends(input->name, ".cu")) continue;
    const char *object = scratch_path(context, text_format(arena, "%zu.o", input->words.first));
    if (!object || !compiler_step(context, clang_compile_command(arena, line, input, object),
                                  text_format(arena, "cannot compile %s", input->name)))
      return false;
    struct bytes made;
    offloads |= !file_map(arena, object, &made) && offload_is_in(made);
    if (language) PUSH(arena, languages, (uint32_t)place);
    line->words.items[input->words.first] = object;
    replace_source(arena, line, input, object);
  }
  EACH (place, languages)
    line->words.items[*place] = text_starts(line->words.items[*place], "-x") ? "-xnone" : "none";
  /* The source had implied this, and the object may have code that only clang can link. */
  if (offloads) PUSH(arena, line->words, "--offload-link");
  return true;
}

bool sources_compile(struct context *context, struct link_line *line, string_list compile,
                     bool for_host_link) {
  struct arena *arena = context->arena;
  EACH (input, line->inputs) {
    if (!is_source(line, input)) continue;
    const char *name =
        text_format(arena, "%s%zu.o", for_host_link ? "" : "device-", input->words.first);
    const char *object = scratch_path(context, name);
    if (!object) return false;
    string_list command = list_copy(arena, compile);
    LIST_ADD(arena, command, "-c", input->name, "-o", object);
    if (!compiler_step(context, command, text_format(arena, "cannot compile %s", input->name)))
      return false;
    if (!for_host_link) object = keep_device_code(context, object, input->name);
    if (!object) return false;
    replace_source(arena, line, input, object);
    if (for_host_link) line->words.items[input->words.first] = object;
  }
  line->language = NULL;
  return true;
}
