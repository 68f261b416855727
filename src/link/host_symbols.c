#include "link/host_symbols.h"

#include <string.h>

static void hide(struct object *object, struct map *hidden, const char *name) {
  if (map_add(object->arena, hidden, name, NULL))
    object_add_symbol(object,
                      (struct elf_symbol){.name = name, .bind = STB_WEAK, .other = STV_HIDDEN});
}

/* A kernel's host function calls one of these, which does the launch. */
static void hide_launchers(const struct link *link, struct object *object, struct map *hidden) {
  EACH (unit, link->inputs->objects)
    if (elf_file_section(&unit->elf, "__nv_relfatbin"))
      EACH (symbol, elf_file_host_symbols(object->arena, &unit->elf))
        if (elf_symbol_is_offered(symbol) && strstr(symbol->name, "__device_stub_"))
          hide(object, hidden, symbol->name);
}

void host_symbols_hide(const struct link *link, struct object *object) {
  struct map hidden = {0};
  EACH (module, selection_own_modules(object->arena, link->selection)) {
    if ((*module)->device_only || (module_flags(*module) & RDCLINK_MODULE_DEVRT)) continue;
    EACH (symbol, module_symbols(*module)) {
      const bool private = link->request->role.is_plugin ? symbol_is_visible(symbol)
                                                         : symbol->linkage == LINKAGE_WEAK;
      if (private && (symbol->kind == SYMBOL_KERNEL || symbol->is_state))
        hide(object, &hidden, symbol->name);
    }
  }
  if (link->request->role.is_plugin) hide_launchers(link, object, &hidden);
}
