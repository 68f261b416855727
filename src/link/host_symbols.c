#include "link/host_symbols.h"

#include <string.h>

struct binding {
  struct object *object;
  struct map done;
};

static void bind(struct binding *binding, const char *name, uint8_t visibility) {
  if (map_add(binding->object->arena, &binding->done, name, NULL))
    object_add_symbol(binding->object,
                      (struct elf_symbol){.name = name, .bind = STB_WEAK, .other = visibility});
}

static void hide_private_symbols(struct binding *binding, const struct module *module,
                                 bool is_plugin) {
  EACH (symbol, module_symbols(module)) {
    const bool is_private = is_plugin ? symbol_is_visible(symbol) : symbol->linkage == LINKAGE_WEAK;
    if (is_private && (symbol->kind == SYMBOL_KERNEL || symbol->is_state))
      bind(binding, symbol->name, STV_HIDDEN);
  }
}

/* A kernel's host function calls a launcher, which nvcc names after it. */
static void bind_kernels(struct binding *binding, const struct module *module, uint8_t visibility) {
  struct arena *arena = binding->object->arena;
  struct map kernels = {0};
  EACH (symbol, module_symbols(module))
    if (symbol->kind == SYMBOL_KERNEL) map_add(arena, &kernels, symbol->name, symbol);
  const bool is_opaque = module_flags(module) & RDCLINK_MODULE_LTO_ONLY;
  EACH (symbol, elf_file_host_symbols(arena, module->host)) {
    if (!elf_symbol_is_offered(symbol) || symbol->type != STT_FUNC) continue;
    const bool is_kernel =
        map_get(&kernels, symbol->name) ||
        (is_opaque && module_refers_to(module, &(struct device_symbol){.name = symbol->name,
                                                                       .kind = SYMBOL_KERNEL}));
    if (is_kernel || strstr(symbol->name, "__device_stub_"))
      bind(binding, symbol->name, visibility);
  }
}

void host_symbols_bind(const struct link *link, struct object *object) {
  const struct role role = link->request->role;
  struct binding binding = {.object = object};
  EACH (module, selection_own_modules(object->arena, link->selection)) {
    if ((*module)->device_only || (module_flags(*module) & RDCLINK_MODULE_DEVRT)) continue;
    if (role.is_plugin || role.is_separate) hide_private_symbols(&binding, *module, role.is_plugin);
    if ((*module)->host && (role.is_plugin || !link->request->no_image))
      bind_kernels(&binding, *module, role.is_plugin ? STV_HIDDEN : STV_PROTECTED);
  }
}
