#include "inputs/library_code.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "format/companion.h"
#include "inputs/units.h"

bool table_module_is_own(uint32_t flags) {
  return !(flags & (RDCLINK_MODULE_OPTIONAL | RDCLINK_MODULE_FOREIGN));
}

static struct map index_modules(struct arena *arena, module_list modules) {
  struct map by_id = {0};
  FOR_EACH (module, modules) map_add(arena, &by_id, (*module)->id, *module);
  return by_id;
}

/* Picks the modules that a table lists from `found`, if all of them are there unchanged. */
static bool match_table(struct arena *arena, const struct table *table, module_list found,
                        bool with_references, module_list *matched) {
  const struct map by_id = index_modules(arena, found);
  struct rdclink_hash references = {0};
  FOR_EACH (entry, table->modules) {
    if (!table_module_is_own(entry->record.flags)) continue;
    struct module *module = map_get(&by_id, entry->id);
    struct fatbin copy;
    if (!module && !with_references && !fatbin_read(arena, entry->copy, &copy))
      module = module_of_fatbin(arena, copy, "");
    if (!module || !hash_equal(fatbin_hash(&module->fatbin), entry->record.hash)) return false;
    module->id = entry->id;
    module->flags = entry->record.flags;
    module->flags_known = true;
    references = hash_chain(references, module_reference_hash(module));
    PUSH(arena, *matched, module);
  }
  return !with_references || references.low == table->header.reference_hash;
}

static const char *find_companion(struct arena *arena, const struct library *library) {
  const char *beside = companion_path(arena, library->path),
             *real = path_real(arena, library->path);
  if (real && !path_is_file(beside)) beside = companion_path(arena, real);
  return path_is_file(beside) ? beside : NULL;
}

static bool read_companion(struct context *context, struct library *library, string_list *files) {
  struct arena *arena = context->arena;
  const char *path = files && library->tables.count == 1 ? find_companion(arena, library) : NULL;
  if (!path) return false;
  struct bytes contents;
  module_list found = {0}, matched = {0};
  problem failure = file_map(arena, path, &contents);
  if (!failure) failure = companion_read(arena, contents, library->path, &found);
  if (!failure && !match_table(arena, library->tables.items, found, true, &matched))
    failure = "it comes from another build of the library";
  if (failure) {
    diag_warning(context, "%s is not used: %s", path, failure);
    diag_detail(context, "the device code is read from %s itself", library->path);
    return false;
  }
  library->modules = matched;
  PUSH(arena, *files, path);
  return true;
}

static problem read_itself(struct arena *arena, struct library *library) {
  module_list found = {0};
  problem failure = modules_read(arena, &library->elf, library->path, &found);
  if (!library->tables.count) library->modules = found;
  FOR_EACH (table, library->tables)
    if (!failure && !match_table(arena, table, found, false, &library->modules))
      failure = "its device code is damaged: it does not match its table";
  return failure;
}

bool library_read_code(struct context *context, struct library *library, string_list *files) {
  if (library->kind == LIBRARY_PLAIN || library->modules.count) return true;
  problem failure =
      read_companion(context, library, files) ? NULL : read_itself(context->arena, library);
  FOR_EACH (module, library->modules) {
    (*module)->library = library;
    (*module)->file = library->path;
    (*module)->device_only = false;
  }
  return !failure || diag_error(context, "%s: %s", library->path, failure);
}

symbol_list linked_code_symbols(struct arena *arena, const struct elf_file *file) {
  const struct elf_section *section = elf_file_section(file, ".nv_fatbin");
  fatbin_list fatbins = {0};
  symbol_list symbols = {0};
  if (!section || fatbin_read_all(arena, section->contents, &fatbins)) return symbols;
  FOR_EACH (fatbin, fatbins) {
    const symbol_list found = module_symbols(arena, &(struct module){.fatbin = *fatbin});
    FOR_EACH (symbol, found) PUSH(arena, symbols, *symbol);
  }
  return symbols;
}

static void note_definitions(struct arena *arena, struct map *defined, symbol_list symbols) {
  FOR_EACH (symbol, symbols)
    if (symbol->linkage != LINKAGE_UNDEFINED) map_add(arena, defined, symbol->name, symbol);
}

/* A symbol of `module` that `defined` has too. */
static const char *shared_symbol(struct arena *arena, struct module *module,
                                 const struct map *defined, bool state_only) {
  const symbol_list symbols = module_symbols(arena, module);
  FOR_EACH (symbol, symbols)
    if (symbol->linkage == LINKAGE_GLOBAL && (!state_only || symbol_is_state(symbol)) &&
        map_get(defined, symbol->name))
      return symbol->name;
  return NULL;
}

static void add_missing_code(struct context *context, struct library *library, module_list extras) {
  struct arena *arena = context->arena;
  struct map relocatable = {0}, linked = {0};
  FOR_EACH (module, library->modules)
    note_definitions(arena, &relocatable, module_symbols(arena, *module));
  note_definitions(arena, &linked, linked_code_symbols(arena, &library->elf));
  FOR_EACH (module, extras) {
    if (shared_symbol(arena, *module, &relocatable, false))
      continue; /* its twin under another id */
    const char *variable = shared_symbol(arena, *module, &linked, true);
    if (variable) {
      diag_error(context, "%s would give a second copy of the device variable %s of %s",
                 (*module)->file, symbol_demangle(arena, variable), library->path);
      diag_hint(context, "build %s with rdclink", library->file);
    }
    (*module)->device_only = true;
    (*module)->library = library;
    PUSH(arena, library->modules, *module);
  }
}

bool library_use_archive(struct context *context, struct library *library, const char *archive) {
  struct arena *arena = context->arena;
  unit_list units = {0};
  problem failure = units_of_file(arena, archive, &units);
  if (failure) return diag_error(context, "%s", failure);
  module_list found = {0}, extras = {0};
  FOR_EACH (unit, units)
    if ((failure = modules_read(arena, &unit->elf, unit->name, &found)))
      return diag_error(context, "%s: %s", unit->name, failure);
  if (!found.count) return diag_error(context, "%s has no relocatable device code", archive);
  const struct map by_id = index_modules(arena, library->modules);
  FOR_EACH (module, found) {
    struct module *own = map_get(&by_id, (*module)->id);
    if (!own) {
      PUSH(arena, extras, *module);
    } else if (!hash_equal(fatbin_hash(&own->fatbin), fatbin_hash(&(*module)->fatbin))) {
      diag_warning(context, "%s is not used: %s differs from the code in %s", archive,
                   module_describe(arena, *module), library->path);
      return true;
    } else {
      own->has_references = (*module)->has_references;
      for (size_t i = 0; i < REFERENCE_KINDS; i++) own->references[i] = (*module)->references[i];
    }
  }
  if (extras.count) add_missing_code(context, library, extras);
  return !context->errors;
}
