/* Whether the code of objects in clang's new offload format was linked. */
#include "format/code.h"
#include "format/offload.h"
#include "report/check.h"

/* clang drops what nothing uses, so one name is enough. */
static bool has_code_for_any(struct arena *arena, const struct elf_file *file, string_list names) {
  const struct elf_section *section = elf_file_section(file, ".nv_fatbin");
  fatbin_list fatbins = {0};
  struct map wanted = {0};
  if (section) fatbin_read_all(arena, section->contents, &fatbins);
  FOR_EACH (name, names) map_add(arena, &wanted, *name, *name);
  FOR_EACH (fatbin, fatbins) {
    const symbol_list symbols = fatbin_symbols(arena, fatbin);
    FOR_EACH (symbol, symbols)
      if (map_get(&wanted, symbol->name)) return true;
  }
  return false;
}

void check_offload(const struct audit *audit) {
  struct context *context = audit->context;
  FOR_EACH (library, audit->survey->libraries.all) {
    const string_list names = offload_cuda_names(context->arena, &(*library)->elf);
    if (!names.count || has_code_for_any(context->arena, &(*library)->elf, names)) continue;
    diag_error(context,
               "%s has objects in clang's new offload format, and none of their device code",
               (*library)->path);
    diag_detail(context, "nothing registers %s", symbol_demangle(context->arena, names.items[0]));
    diag_hint(context, "compile with --no-offload-new-driver, or link with clang's --offload-link");
  }
}
