#include "inputs/definitions.h"

struct map definitions_index(struct arena *arena, module_list modules) {
  struct map index = {0};
  EACH (module, modules)
    EACH (symbol, module_symbols(*module)) {
      if (!symbol_is_visible(symbol)) continue;
      const struct definition definition = {*module, symbol};
      map_add(arena, &index, symbol->name, arena_copy(arena, &definition, sizeof definition));
    }
  return index;
}

void import_add(struct arena *arena, import_list *imports, struct map *by_name, const char *name,
                const struct module *user) {
  struct import *import = map_get(by_name, name);
  if (!import) {
    import = NEW(arena, struct import);
    import->name = name;
    map_add(arena, by_name, name, import);
    PUSH(arena, *imports, import);
  }
  if (user && (!import->users.count || import->users.items[import->users.count - 1] != user))
    PUSH(arena, import->users, user);
}

import_list imports_missing(struct arena *arena, module_list users, const struct map *defined) {
  import_list imports = {0};
  struct map by_name = {0};
  EACH (module, users)
    EACH (symbol, module_symbols(*module))
      if (symbol_is_import(symbol) && !map_get(defined, symbol->name))
        import_add(arena, &imports, &by_name, symbol->name, *module);
  return imports;
}
