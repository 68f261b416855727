#include "inputs/sources.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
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
    PUSH(arena, line->response_files, input->name);
    input->source = input->name;
    input->name = object;
    if (for_host_link) line->words.items[input->words.first] = object;
  }
  line->language = NULL;
  return true;
}
