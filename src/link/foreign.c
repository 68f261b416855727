/* Such a library registers its modules with its own image. Code without variables can be copied
 * into a second image. A module with variables can only be taken over: the program defines the
 * library's registration functions, and the loader prefers those. */
#include "link/foreign.h"

#include "inputs/definitions.h"
#include "inputs/reached.h"

struct taking {
  struct context *context;
  const struct role *role;
  const struct inputs *inputs;
  struct device_runtime *runtime;
  module_list taken;
  struct map taken_keys; /* see key_of */
  struct map adopted;    /* the paths of the libraries that are taken over */
};

static const char *key_of(struct arena *arena, const struct module *module) {
  return text_format(arena, "%s\n%s", module->library->path, module->id);
}

static void take(struct taking *taking, const struct module *module) {
  struct arena *arena = taking->context->arena;
  if (map_add(arena, &taking->taken_keys, key_of(arena, module), module))
    PUSH(arena, taking->taken, module);
}

static bool is_adopted(const struct taking *taking, const struct module *module) {
  return map_get(&taking->adopted, module->library->path);
}

static problem obstacle_to_taking_over(const struct taking *taking, const struct library *library) {
  struct arena *arena = taking->context->arena;
  if (library_cudart(arena, library) != CUDART_SHARED) return "it has a static cudart";
  const module_list modules = inputs_modules_of(taking->inputs, library);
  FOR_EACH (module, modules) {
    const char *name = text_format(arena, REGISTER_PREFIX "%s", (*module)->id);
    if (!(*module)->device_only && !library_asks_loader(arena, library, name))
      return "its registration symbols are hidden, or bound inside it";
  }
  if (taking->role->is_library && taking->role->needs_image)
    return "only a program can take its modules over";
  return NULL;
}

static void take_over(struct taking *taking, const struct module *module,
                      const struct import *import) {
  struct context *context = taking->context;
  struct arena *arena = context->arena;
  const struct library *library = module->library;
  problem obstacle = obstacle_to_taking_over(taking, library);
  if (obstacle) {
    diag_error(context, "cannot use the device symbol %s of %s: %s",
               symbol_demangle(arena, import->name), library->path, obstacle);
    diag_detail(context, "used by %s", module_describe(arena, import->users.items[0]));
    diag_detail(context, "%s is already device-linked, and a copy would split its device variables",
                module_describe(arena, module));
    diag_hint(context, "build %s with rdclink, or link its static archive instead", library->file);
  }
  map_add(arena, &taking->adopted, library->path, library);
  const module_list modules = inputs_modules_of(taking->inputs, library);
  FOR_EACH (each, modules) take(taking, *each);
}

/* Its host code and this binary's each see their own copy. */
static void warn_of_copies(const struct taking *taking, const struct selection *selection,
                           module_list offered) {
  struct context *context = taking->context;
  FOR_EACH (module, offered) {
    const struct choice *copy = map_get(&selection->by_id, (*module)->id);
    if (!copy || !(copy->flags & RDCLINK_MODULE_STATEFUL) || is_adopted(taking, *module)) continue;
    diag_warning(context, "%s keeps its own copy of the device variables of %s", (*module)->file,
                 module_describe(context->arena, copy->module));
    diag_hint(context, "to share them, build %s with rdclink", (*module)->library->file);
  }
}

static void take_what_is_needed(struct taking *taking, module_list linked, module_list offered) {
  struct arena *arena = taking->context->arena;
  const struct map defined = definitions_index(arena, linked);
  /* Vendors' libraries hold gigabytes of code, which most links have no reason to unpack. */
  const import_list missing = imports_missing(arena, linked, &defined);
  bool wanted = false;
  FOR_EACH (import, missing) wanted |= !device_runtime_symbol(taking->runtime, (*import)->name);
  if (!wanted) return;
  const struct map available = definitions_index(arena, offered);
  for (module_list users = linked; users.count;) {
    const size_t done = taking->taken.count;
    const import_list imports = imports_missing(arena, users, &defined);
    FOR_EACH (import, imports) {
      const struct definition *found = map_get(&available, (*import)->name);
      if (!found || is_adopted(taking, found->module) ||
          (module_flags(found->module) & RDCLINK_MODULE_DEVRT))
        continue;
      if (module_flags(found->module) & RDCLINK_MODULE_STATEFUL)
        take_over(taking, found->module, *import);
      else
        take(taking, found->module);
    }
    if (taking->taken.count == done) return;
    users = (module_list){taking->taken.items + done, taking->taken.count - done, 0};
  }
}

choice_list foreign_modules_needed(struct context *context, const struct role *role,
                                   const struct inputs *inputs, const struct selection *selection) {
  struct arena *arena = context->arena;
  struct taking taking = {
      .context = context, .role = role, .inputs = inputs, .runtime = selection->runtime};
  module_list offered = {0};
  FOR_EACH (library, selection->left_out) {
    const module_list modules = inputs_modules_of(inputs, *library);
    FOR_EACH (module, modules) PUSH(arena, offered, *module);
  }
  if (offered.count) take_what_is_needed(&taking, selection->linked, offered);
  warn_of_copies(&taking, selection, offered);
  choice_list choices = {0};
  FOR_EACH (module, taking.taken) {
    const uint32_t how =
        is_adopted(&taking, *module) ? RDCLINK_MODULE_ADOPTED : RDCLINK_MODULE_COPIED;
    PUSH(arena, choices, (struct choice){*module, module_flags(*module) | how});
  }
  return choices;
}
