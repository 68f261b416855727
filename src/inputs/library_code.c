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
  EACH (module, modules) map_add(arena, &by_id, (*module)->id, *module);
  return by_id;
}

static bool shows_no_pointers(const struct table *table, size_t module) {
  if (!table->v2 || (table->v2->flags & RDCLINK_TABLE_OPAQUE)) return false;
  const uint32_t flags =
      TABLE_ITEM(struct rdclink_code, table->whole, table->v2->code, module)->flags;
  return !(flags & RDCLINK_CODE_POINTERS);
}

/* Picks the modules that a table lists from `found`, if all of them are there unchanged. */
static bool match_table(struct arena *arena, const struct table *table, module_list found,
                        bool with_references, module_list *matched) {
  const struct map by_id = index_modules(arena, found);
  struct rdclink_hash references = {0};
  EACH (entry, table->modules) {
    if (!table_module_is_own(entry->record.flags)) continue;
    const struct module *read = map_get(&by_id, entry->id);
    struct fatbin copy;
    if (!read && !with_references && !fatbin_read(arena, entry->copy, &copy))
      read = module_of_fatbin(arena, copy, "");
    if (!read || !hash_equal(fatbin_hash(&read->fatbin), entry->record.hash)) return false;
    struct module *module = module_copy(arena, read);
    module->id = entry->id;
    module->given_flags = entry->record.flags;
    module->all_flags_given = true;
    module->lacks_pointers = shows_no_pointers(table, (size_t)(entry - table->modules.items));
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

static bool read_companion(struct context *context, const struct library *library,
                           string_list *files, module_list *modules) {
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
  *modules = matched;
  PUSH(arena, *files, path);
  return true;
}

static problem read_itself(struct arena *arena, const struct library *library,
                           module_list *modules) {
  module_list found = {0};
  problem failure = modules_read(arena, &library->elf, library->path, &found);
  if (!library->tables.count) *modules = found;
  EACH (table, library->tables)
    if (!failure && !match_table(arena, table, found, false, modules))
      failure = "its device code is damaged: it does not match its table";
  return failure;
}

problem library_code_damage(struct arena *arena, const struct library *library) {
  module_list modules = {0};
  problem failure = read_itself(arena, library, &modules);
  EACH (module, modules)
    if (!failure) failure = module_damage(*module);
  return failure;
}

module_list library_read_code(struct context *context, const struct library *library,
                              string_list *files) {
  module_list read = {0}, modules = {0};
  if (library->kind == LIBRARY_PLAIN) return modules;
  problem failure = read_companion(context, library, files, &read)
                        ? NULL
                        : read_itself(context->arena, library, &read);
  /* A library with a device link of its own works whether or not others can read its modules. */
  if (failure && !library_keeps_own_link(context->arena, library))
    diag_error(context, "%s: %s", library->path, failure);
  if (failure) return modules;
  EACH (each, read) {
    struct module *module = module_copy(context->arena, *each);
    module->library = library;
    module->file = library->path;
    module->device_only = false;
    PUSH(context->arena, modules, module);
  }
  return modules;
}

symbol_list linked_code_symbols(struct arena *arena, const struct elf_file *file) {
  fatbin_list fatbins = {0};
  symbol_list symbols = {0};
  if (fatbin_read_linked(arena, file, &fatbins)) return symbols;
  EACH (fatbin, fatbins)
    EACH (symbol, fatbin_symbols(arena, fatbin)) PUSH(arena, symbols, *symbol);
  return symbols;
}

static void note_definitions(struct arena *arena, struct map *defined, symbol_list symbols) {
  EACH (symbol, symbols)
    if (symbol->linkage != LINKAGE_UNDEFINED) map_add(arena, defined, symbol->name, symbol);
}

/* A symbol of `module` that `defined` has too. */
static const char *shared_symbol(const struct module *module, const struct map *defined,
                                 bool state_only) {
  EACH (symbol, module_symbols(module))
    if (symbol->linkage == LINKAGE_GLOBAL && (!state_only || symbol->is_state) &&
        map_get(defined, symbol->name))
      return symbol->name;
  return NULL;
}

static void add_missing_code(struct context *context, const struct library *library,
                             module_list extras, module_list *modules) {
  struct arena *arena = context->arena;
  struct map relocatable = {0}, linked = {0};
  EACH (module, *modules) note_definitions(arena, &relocatable, module_symbols(*module));
  note_definitions(arena, &linked, linked_code_symbols(arena, &library->elf));
  EACH (module, extras) {
    if (shared_symbol(*module, &relocatable, false)) continue; /* its twin under another id */
    const char *variable = shared_symbol(*module, &linked, true);
    if (variable) {
      diag_error(context, "%s would give a second copy of the device variable %s of %s",
                 (*module)->file, symbol_demangle(arena, variable), library->path);
      diag_hint(context, "build %s with rdclink", library->file);
    }
    struct module *added = module_copy(arena, *module);
    added->device_only = true;
    added->library = library;
    PUSH(arena, *modules, added);
  }
}

static module_list read_archive(struct context *context, const char *archive) {
  unit_list units = {0};
  module_list found = {0};
  problem failure = units_of_file(context->arena, archive, &units);
  EACH (unit, units)
    if (!failure && (failure = modules_read(context->arena, &unit->elf, unit->name, &found)))
      failure = text_format(context->arena, "%s: %s", unit->name, failure);
  if (!failure && !found.count)
    failure = text_format(context->arena, "%s has no relocatable device code", archive);
  if (failure) diag_error(context, "%s", failure);
  return failure ? (module_list){0} : found;
}

static const struct module *with_references_of(struct arena *arena, const struct module *module,
                                               const struct module *twin) {
  struct module *copy = module_copy(arena, module);
  copy->has_references = twin->has_references;
  for (size_t i = 0; i < REFERENCE_KINDS; i++) copy->references[i] = twin->references[i];
  return copy;
}

module_list library_use_archive(struct context *context, const struct library *library,
                                module_list modules, const char *archive) {
  struct arena *arena = context->arena;
  const module_list found = read_archive(context, archive);
  const struct map in_library = index_modules(arena, modules),
                   in_archive = index_modules(arena, found);
  module_list result = {0}, extras = {0};
  EACH (module, modules) {
    const struct module *twin = map_get(&in_archive, (*module)->id);
    if (twin && !hash_equal(fatbin_hash(&twin->fatbin), fatbin_hash(&(*module)->fatbin))) {
      diag_warning(context, "%s is not used: %s differs from the code in %s", archive,
                   module_describe(arena, twin), library->path);
      return modules;
    }
    PUSH(arena, result, twin ? with_references_of(arena, *module, twin) : *module);
  }
  EACH (module, found)
    if (!map_get(&in_library, (*module)->id)) PUSH(arena, extras, *module);
  if (extras.count) add_missing_code(context, library, extras, &result);
  return result;
}
