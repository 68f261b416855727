/* Such a library registers its modules with its own image. Code without variables can be copied
 * into a second image. A module with variables can only be taken over: the program defines the
 * library's registration functions, and the loader prefers those. */
#include "link/foreign.h"

#include "inputs/definitions.h"

static problem obstacle_to_taking_over(struct arena *arena, const struct request *request,
                                       struct library *library) {
  if (library_cudart(arena, library) != CUDART_SHARED) return "it has a static cudart";
  FOR_EACH (module, library->modules) {
    const char *name = text_format(arena, REGISTER_PREFIX "%s", (*module)->id);
    if (!(*module)->device_only && !library_asks_loader(arena, library, name))
      return "its registration symbols are hidden, or bound inside it";
  }
  if (request->is_library && request->product != PRODUCT_PACKED)
    return "only a program can take its modules over";
  return NULL;
}

static void take_over(struct context *context, const struct request *request, struct module *module,
                      const struct import *import, module_list *taken) {
  struct arena *arena = context->arena;
  struct library *library = module->library;
  problem obstacle = obstacle_to_taking_over(arena, request, library);
  if (obstacle) {
    diag_error(context, "cannot use the device symbol %s of %s: %s",
               symbol_demangle(arena, import->name), library->path, obstacle);
    diag_detail(context, "used by %s", module_describe(arena, import->users.items[0]));
    diag_detail(context, "%s is already device-linked, and a copy would split its device variables",
                module_describe(arena, module));
    diag_hint(context, "build %s with rdclink, or link its static archive instead", library->file);
  }
  FOR_EACH (each, library->modules) {
    if (!((*each)->flags & RDCLINK_MODULE_FOREIGN)) PUSH(arena, *taken, *each);
    (*each)->flags = ((*each)->flags & ~(uint32_t)RDCLINK_MODULE_COPIED) | RDCLINK_MODULE_ADOPTED;
  }
}

/* Its host code and this binary's each see their own copy. */
static void warn_of_copies(struct context *context, const struct selection *selection,
                           module_list offered) {
  FOR_EACH (module, offered) {
    const struct module *copy = map_get(&selection->by_id, (*module)->id);
    if (!copy || !(copy->flags & RDCLINK_MODULE_STATEFUL) ||
        ((*module)->flags & RDCLINK_MODULE_ADOPTED))
      continue;
    diag_warning(context, "%s keeps its own copy of the device variables of %s", (*module)->file,
                 module_describe(context->arena, copy));
    diag_hint(context, "to share them, build %s with rdclink", (*module)->library->file);
  }
}

module_list foreign_modules_needed(struct context *context, const struct request *request,
                                   const struct selection *selection) {
  struct arena *arena = context->arena;
  module_list offered = {0}, taken = {0};
  FOR_EACH (library, selection->left_out)
    if (!library_is_separate(*library))
      FOR_EACH (module, (*library)->modules) PUSH(arena, offered, *module);
  if (!offered.count) return taken;
  const struct map defined = definitions_index(arena, selection->linked);
  const struct map available = definitions_index(arena, offered);
  module_list users = selection->linked;
  for (size_t done = 0; users.count;
       users = (module_list){taken.items + done, taken.count - done, 0}) {
    done = taken.count;
    const import_list imports = imports_missing(arena, users, &defined);
    FOR_EACH (import, imports) {
      const struct definition *found = map_get(&available, (*import)->name);
      if (!found || (found->module->flags & RDCLINK_MODULE_FOREIGN)) continue;
      module_learn(arena, found->module);
      if (found->module->flags & RDCLINK_MODULE_STATEFUL) {
        take_over(context, request, found->module, *import, &taken);
      } else {
        found->module->flags |= RDCLINK_MODULE_COPIED;
        PUSH(arena, taken, found->module);
      }
    }
    if (taken.count == done) break;
  }
  warn_of_copies(context, selection, offered);
  return taken;
}
