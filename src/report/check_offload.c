/* Whether the code of objects in clang's new offload format was linked. */
#include "format/code.h"
#include "format/offload.h"
#include "inputs/library_code.h"
#include "report/check.h"

/* clang drops what nothing uses, so one name is enough. */
static bool has_code_for_any(struct arena *arena, const struct elf_file *file, string_list names) {
  struct map wanted = {0};
  EACH (name, names) map_add(arena, &wanted, *name, *name);
  EACH (symbol, linked_code_symbols(arena, file))
    if (map_get(&wanted, symbol->name)) return true;
  return false;
}

void check_offload(const struct audit *audit) {
  struct context *context = audit->context;
  EACH (library, audit->survey->libraries.all) {
    const string_list names = offload_cuda_names(context->arena, &(*library)->elf);
    if (!names.count || has_code_for_any(context->arena, &(*library)->elf, names)) continue;
    diag_error(context,
               "%s has objects in clang's new offload format, and none of their device code",
               (*library)->path);
    diag_detail(context, "nothing registers %s", symbol_demangle(context->arena, names.items[0]));
    diag_hint(context, "compile with --no-offload-new-driver, or link with clang's --offload-link");
  }
}
