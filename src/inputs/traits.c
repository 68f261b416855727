#include "inputs/traits.h"

#include <string.h>

#include "base/path.h"

/* Host LTO keeps an object's symbols in a section of the compiler's. */
bool inputs_are_extension(struct arena *arena, const struct inputs *inputs, const char *binary) {
  const char *file = path_name(binary);
  const char *entry = text_format(arena, "PyInit_%.*s", (int)strcspn(file, "."), file);
  EACH (unit, inputs->objects)
    EACH (section, unit->elf.sections) {
      const bool is_ir = text_starts(section->name, ".gnu.lto_.symtab");
      if (!is_ir && section->header.sh_type != SHT_STRTAB) continue;
      if (!bytes_contain(section->contents, entry)) continue;
      if (is_ir) return true;
      EACH (symbol, elf_file_host_symbols(arena, &unit->elf))
        if (elf_symbol_is_offered(symbol) && text_equal(symbol->name, entry)) return true;
    }
  return false;
}

bool inputs_need_linking(const struct inputs *inputs, const struct request *request) {
  EACH (library, inputs->named)
    if ((*library)->reaches_code) return true;
  if (inputs->is_lent && inputs->modules.count) return true;
  EACH (module, inputs->modules)
    if (request->role.is_library || request->role.is_member || !inputs_cover(inputs, (*module)->id))
      return true;
  EACH (module, inputs->modules)
    if (request->tries_lto && fatbin_has(&(*module)->fatbin, CODE_LTO) &&
        inputs_cover(inputs, (*module)->id) == COVER_DROPPABLE)
      return true;
  EACH (member, inputs->members)
    if (member->damage) return true;
  EACH (each, inputs->gathered)
    if (each->is_companion) return true;
  return inputs->has_own_link;
}

const char *inputs_kind_of_code(struct context *context, string_list paths) {
  struct request request = {.delivery = DELIVER_WRAPPED};
  EACH (path, paths)
    link_line_add_input(context->arena, &request.line, *path, false, (struct word_range){0});
  const struct inputs *inputs = inputs_gather(context, &request);
  EACH (each, inputs->problems) diag_error(context, "%s", *each);
  EACH (library, inputs->named)
    if (library_involves_rdc(*library)) return "shared";
  return inputs_need_linking(inputs, &request) ? "static" : NULL;
}
