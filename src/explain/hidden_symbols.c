/* CUDA 13 hides the host side of kernels and device variables, and the host linker does not say so.
 */
#include "explain/explain.h"

void explain_hidden_symbols(const struct evidence *evidence) {
  struct context *context = evidence->context;
  struct arena *arena = context->arena;
  const struct map defined = definitions_index(arena, evidence->linked);
  struct map reported = {0};
  EACH (unit, evidence->inputs->objects) {
    EACH (symbol, elf_file_host_symbols(arena, &unit->elf)) {
      const struct definition *found =
          symbol->section == SHN_UNDEF ? map_get(&defined, symbol->name) : NULL;
      const struct library *library =
          found && symbol_has_host_side(found->symbol) ? found->module->library : NULL;
      if (!library ||
          (library_exports(arena, library, symbol->name) &&
           ELF64_ST_VISIBILITY(symbol->other) == STV_DEFAULT) ||
          !map_add(arena, &reported, symbol->name, NULL))
        continue;
      diag_error(context, "%s uses the %s %s of %s, whose host side is hidden", unit->name,
                 symbol_kind_name(found->symbol->kind), symbol_demangle(arena, symbol->name),
                 library->path);
    }
  }
  if (reported.entries)
    diag_hint(context, "compile both sides with -device-entity-has-hidden-visibility=false, and "
                       "not with -fvisibility=hidden");
}
