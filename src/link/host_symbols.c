#include "link/host_symbols.h"

#include <string.h>

static void hide(struct object *object, struct map *hidden, const char *name) {
  if (map_add(object->arena, hidden, name, NULL))
    object_add_symbol(object,
                      (struct elf_symbol){.name = name, .bind = STB_WEAK, .other = STV_HIDDEN});
}

/* A kernel's host function calls one of these, which does the launch. */
static void hide_launchers(const struct link *link, struct object *object, struct map *hidden) {
  FOR_EACH (unit, link->inputs->objects) {
    elf_symbol_list symbols;
    if (!elf_file_section(&unit->elf, "__nv_relfatbin") ||
        elf_file_symbols(object->arena, &unit->elf, SHT_SYMTAB, &symbols))
      continue;
    FOR_EACH (symbol, symbols)
      if (symbol->bind != STB_LOCAL && symbol->section != SHN_UNDEF &&
          strstr(symbol->name, "__device_stub_"))
        hide(object, hidden, symbol->name);
  }
}

void host_symbols_hide(const struct link *link, struct object *object) {
  const module_list own = selection_own_modules(object->arena, link->selection);
  struct map hidden = {0};
  FOR_EACH (module, own) {
    if ((*module)->device_only || (module_flags(*module) & RDCLINK_MODULE_DEVRT)) continue;
    const symbol_list symbols = module_symbols(*module);
    FOR_EACH (symbol, symbols) {
      const bool private = link->request->role->is_plugin ? symbol_is_visible(symbol)
                                                          : symbol->linkage == LINKAGE_WEAK;
      if (private && (symbol->kind == SYMBOL_KERNEL || symbol->is_state))
        hide(object, &hidden, symbol->name);
    }
  }
  if (link->request->role->is_plugin) hide_launchers(link, object, &hidden);
}
