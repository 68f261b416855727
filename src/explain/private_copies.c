/* Without RDC, nvcc takes `extern __device__ int x;` for a definition, and gives the file an empty
 * x of its own. All variables of such code are local, which tells them from those of a device link.
 */
#include <string.h>

#include "explain/explain.h"

void report_private_copies(struct context *context, const char *file, const struct fatbin *fatbin,
                           const struct map *variables, bool is_advice) {
  EACH (symbol, fatbin_symbols(context->arena, fatbin)) {
    const char *home = symbol->linkage == LINKAGE_LOCAL && symbol_is_data(symbol)
                           ? map_get(variables, symbol->name)
                           : NULL;
    if (!home || (symbol->kind == SYMBOL_VARIABLE && symbol->initialized)) continue;
    const char *text = text_format(
        context->arena, "code without RDC in %s has its own copy of the device variable %s", file,
        symbol_demangle(context->arena, symbol->name));
    if (is_advice)
      diag_warning(context, "%s", text);
    else
      diag_error(context, "%s", text);
    diag_detail(context, "the other is in %s", home);
    diag_hint(context, "compile the file that declares it extern with -rdc=true; if two variables "
                       "are meant, rename one");
  }
}

static struct map shared_variables(const struct evidence *evidence) {
  struct arena *arena = evidence->context->arena;
  struct map variables = {0};
  EACH (module, evidence->linked) {
    const symbol_list symbols =
        library_lists_symbols((*module)->library) ? (symbol_list){0} : module_symbols(*module);
    EACH (symbol, symbols)
      if (symbol->linkage == LINKAGE_GLOBAL && symbol->is_state)
        map_add(arena, &variables, symbol->name, module_describe(arena, *module));
  }
  EACH (code, evidence->inputs->code)
    EACH (table, code->library->tables)
      EACH (symbol, table->symbols)
        if ((symbol->flags & RDCLINK_SYMBOL_STRONG) && (symbol->flags & RDCLINK_SYMBOL_STATE) &&
            symbol->name)
          map_add(arena, &variables, table_part(table->whole, symbol->name), code->library->path);
  return variables;
}

/* Its host code registers each variable by name, which is cheaper to find than to unpack the code.
 */
static bool names_one_of(const struct elf_file *file, const struct map *variables) {
  EACH (section, file->sections) {
    const char *text;
    for (size_t at = 0;
         text_starts(section->name, ".rodata") && (text = bytes_string(section->contents, at));
         at += strlen(text) + 1)
      if (*text && map_get(variables, text)) return true;
  }
  return false;
}

void explain_private_copies(const struct evidence *evidence) {
  unit_list plain = {0};
  EACH (unit, evidence->inputs->objects)
    if (elf_file_section(&unit->elf, ".nv_fatbin")) PUSH(evidence->context->arena, plain, *unit);
  const struct map variables = plain.count ? shared_variables(evidence) : (struct map){0};
  EACH (unit, plain) {
    fatbin_list fatbins = {0};
    if (names_one_of(&unit->elf, &variables) &&
        !fatbin_read_linked(evidence->context->arena, &unit->elf, &fatbins))
      EACH (fatbin, fatbins)
        report_private_copies(evidence->context, unit->name, fatbin, &variables, true);
  }
}
