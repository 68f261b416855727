/* Whether the code of objects in clang's new offload format was linked. */
#include "format/code.h"
#include "format/offload.h"
#include "inputs/library_code.h"
#include "report/check.h"

static void note_symbols(struct arena *arena, struct map *known, symbol_list symbols) {
  EACH (symbol, symbols)
    if (symbol->linkage != LINKAGE_UNDEFINED) map_add(arena, known, symbol->name, symbol);
}

/* A dependency has the code of a module that the table lists as optional. */
static struct map symbols_in_tables(const struct audit *audit, const struct library *library) {
  struct arena *arena = audit->context->arena;
  struct map listed = {0}, symbols = {0};
  EACH (table, library->tables)
    EACH (entry, table->modules) map_add(arena, &listed, entry->id, entry);
  EACH (binary, audit->binaries)
    EACH (module, binary->subject->modules)
      if (map_get(&listed, (*module)->id)) note_symbols(arena, &symbols, module_symbols(*module));
  return symbols;
}

/* clang drops what nothing uses, so one name shows that it has linked them. */
static bool is_linked_by_clang(struct arena *arena, const struct elf_file *file,
                               string_list names) {
  struct map linked = {0};
  note_symbols(arena, &linked, linked_code_symbols(arena, file));
  EACH (name, names)
    if (map_get(&linked, *name)) return true;
  return false;
}

void check_offload(const struct audit *audit) {
  struct context *context = audit->context;
  EACH (library, audit->survey->libraries.all) {
    string_list names = offload_cuda_names(context->arena, &(*library)->elf);
    if (!names.count) continue;
    const struct map registered = symbols_in_tables(audit, *library);
    KEEP(name, names, !map_get(&registered, *name));
    if (!names.count || is_linked_by_clang(context->arena, &(*library)->elf, names)) continue;
    diag_error(context, "%s has objects in clang's new offload format, without their device code",
               (*library)->path);
    diag_detail(context, "nothing registers %s", symbol_demangle(context->arena, names.items[0]));
    diag_hint(context, "link it with rdclink wrap");
  }
}
