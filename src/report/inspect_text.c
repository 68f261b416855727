#include <stdio.h>

#include "base/hash.h"
#include "report/inspect.h"

PRINTF_LIKE(2, 3) static void line(struct arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  puts(text_printable(arena, text_vformat(arena, format, arguments)));
  va_end(arguments);
}

static void print_symbols(struct arena *arena, symbol_list symbols) {
  EACH (symbol, symbols) {
    const char *name = symbol_demangle(arena, symbol->name), *kind = symbol_kind_name(symbol->kind);
    if (symbol->linkage == LINKAGE_UNDEFINED)
      line(arena, "    needs   %-8s %s", kind, name);
    else if (symbol_is_visible(symbol) || symbol->kind == SYMBOL_KERNEL || symbol->is_state)
      line(arena, "    defines %-8s %s, %ju bytes", kind, name, (uintmax_t)symbol->size);
  }
}

static void print_module(struct arena *arena, const struct module *module) {

  line(arena, "  module %s: %s; %zu bytes%s", module_describe(arena, module),
       fatbin_describe(arena, &module->fatbin), module->fatbin.bytes.size,
       module_flags(module) & RDCLINK_MODULE_STATEFUL ? "; stateful" : "");
  line(arena, "    id %s, hash %s", module->id, hash_text(arena, fatbin_hash(&module->fatbin)));
  if (!(module_flags(module) & RDCLINK_MODULE_DEVRT)) print_symbols(arena, module_symbols(module));
}

static void print_table(struct arena *arena, const struct table *table) {
  line(arena, "  table version %u%s", table->version,
       table->header.flags & RDCLINK_TABLE_SEPARATE ? ", separate" : "");
  if (table->has_image && table->v2)
    line(arena, "    its image has %sdevice LTO", image_has_lto(table) ? "" : "no ");
  if (table->group) line(arena, "    member of %s", table->group);
  EACH (module, table->modules)
    if (module->library)
      line(arena, "    %s %s of %s",
           module->record.flags & RDCLINK_MODULE_ADOPTED ? "adopts" : "copies", module->id,
           module->library);
  EACH (library, table->libraries) line(arena, "    its image covers %s", library->name);
  EACH (kernel, table->dropped)
    line(arena, "    its image dropped %s", symbol_demangle(arena, *kernel));
}

static void print_subject(struct arena *arena, const struct subject *subject) {
  line(arena, "%s: %s with %zu module%s", subject->path, subject->kind, subject->modules.count,
       subject->modules.count == 1 ? "" : "s");
  EACH (module, subject->modules) print_module(arena, *module);
  EACH (fatbin, subject->linked_code) {
    line(arena, "  linked code: %s; %zu bytes", fatbin_describe(arena, fatbin), fatbin->bytes.size);
    if (subject->named) print_symbols(arena, fatbin_symbols(arena, fatbin));
  }
  if (!subject->library) return;
  EACH (table, subject->library->tables) print_table(arena, table);
  EACH (need, subject->library->needs)
    if (library_involves_rdc(*need)) line(arena, "  depends on %s", (*need)->path);
  EACH (name, subject->library->not_found)
    line(arena, "  depends on %s, which was not found", *name);
}

void inspect_text(struct arena *arena, const struct survey *survey) {
  EACH (subject, survey->subjects) print_subject(arena, subject);
}
