/* A library without an image meets no linker until it is loaded, and the driver explains nothing.
 */
#include "explain/explain.h"
#include "plan/bank.h"

/* Adds the libraries that define some of the imports to `needed`, and returns the other imports. */
static import_list ask_tables(const struct evidence *evidence, import_list imports,
                              struct map *needed) {
  struct arena *arena = evidence->context->arena;
  struct index wanted = {0};
  bool *found = arena_alloc(arena, imports.count);
  for (uint32_t i = 0; i < imports.count; i++)
    index_add(&wanted, rdclink_key(imports.items[i]->name), (struct place){.symbol = i});
  EACH (code, evidence->inputs->code)
    EACH (table, code->library->tables)
      EACH (symbol, table->symbols) {
        const struct index_entry *entry =
            symbol->flags & RDCLINK_SYMBOL_VISIBLE ? index_first(&wanted, symbol->key) : NULL;
        if (entry) found[entry->place.symbol] = true;
        if (entry) map_add(arena, needed, code->library->path, code->library);
      }
  index_free(&wanted);
  import_list rest = {0};
  for (size_t i = 0; i < imports.count; i++)
    if (!found[i] && !symbol_name_is_reserved(imports.items[i]->name) &&
        !device_runtime_symbol(evidence->runtime, imports.items[i]->name))
      PUSH(arena, rest, imports.items[i]);
  return rest;
}

static void warn_of_full_bank(const struct evidence *evidence, module_list own,
                              const struct map *needed) {
  struct bank bank = {0};
  EACH (module, own) count_constants(&bank, *module);
  EACH (code, evidence->inputs->code)
    EACH (table, code->library->tables) {
      struct node node = {.table = table->whole, .v2 = table->v2};
      if (map_get(needed, code->library->path))
        EACH_MODULE (module, &node) bank_add_module(&bank, module);
    }
  index_free(&bank.counted);
  if (!bank_is_full(&bank)) return;
  diag_warning(evidence->context,
               "the constant bank is full: %s and the libraries that it calls have %ju bytes of "
               "__constant__ variables, and a link holds %d",
               evidence->request->binary, (uintmax_t)bank.size, CONSTANT_BANK_SIZE);
  explain_constant_bank(evidence);
}

void explain_library_faults(const struct evidence *evidence) {
  struct arena *arena = evidence->context->arena;
  if (evidence->has_lto_only) return;
  module_list own = {0}, unlisted = {0};
  EACH (module, evidence->linked) {
    if (!(*module)->library)
      PUSH(arena, own, *module);
    else if (!library_lists_symbols((*module)->library) || (*module)->device_only)
      PUSH(arena, unlisted, *module);
  }
  const struct map own_definitions = definitions_index(arena, own);
  struct map needed = {0};
  const import_list rest =
      ask_tables(evidence, imports_missing(arena, own, &own_definitions), &needed);
  const struct map others = definitions_index(arena, rest.count ? unlisted : (module_list){0});
  import_list undefined = {0};
  EACH (import, rest)
    if (!map_get(&others, (*import)->name)) PUSH(arena, undefined, *import);
  struct evidence advice = *evidence;
  advice.is_advice = true;
  explain_undefined(&advice, undefined, NULL);
  warn_of_full_bank(evidence, own, &needed);
}
