/* Such a library registers its modules with its own image. Code without variables can be copied
 * into a second image. A module with variables can only be taken over: the program defines the
 * library's registration functions, and the loader prefers those. A library cannot count
 * on that, so it borrows the variables: its late link is bound to them by their host shadows. */
#include "link/foreign.h"

#include "inputs/definitions.h"
#include "inputs/reached.h"

struct taking {
  struct context *context;
  struct role role;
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

static void hint_at_rebuilding(struct context *context, const struct library *library,
                               const char *other_cure) {
  if (library_is_outdated(library))
    diag_hint(context, "link it again, with this rdclink");
  else
    diag_hint(context, "build %s with rdclink%s", library->file, other_cure);
}

static problem obstacle_to_taking_over(const struct taking *taking, const struct library *library) {
  struct arena *arena = taking->context->arena;
  if (library_is_outdated(library)) return "it was linked by rdclink 1.0.0";
  if (library_cudart(arena, library) != CUDART_SHARED) return "it has a static cudart";
  EACH (module, inputs_modules_of(taking->inputs, library)) {
    const char *name = text_format(arena, REGISTER_PREFIX "%s", (*module)->id);
    if (!(*module)->device_only && !library_asks_loader(arena, library, name))
      return "its registration symbols are hidden, or bound inside it";
  }
  return NULL;
}

/* A variable that the symbol leads to and whose address cannot be had, or NULL. */
static const char *hidden_variable(struct arena *arena, const struct map *available,
                                   const struct definition *first) {
  ARRAY(struct definition) todo = {0};
  struct map seen = {0};
  PUSH(arena, todo, *first);
  while (todo.count) {
    const struct definition next = todo.items[--todo.count];
    const char *name = next.symbol->name;
    if (!map_add(arena, &seen, text_format(arena, "%p", (const void *)next.symbol), NULL)) continue;
    if (next.symbol->is_state && !library_exports(arena, next.module->library, name)) return name;
    const struct definition *found =
        next.symbol->linkage == LINKAGE_UNDEFINED ? map_get(available, name) : NULL;
    if (found) PUSH(arena, todo, *found);
    EACH (used, next.symbol->uses)
      PUSH(arena, todo,
           (struct definition){next.module, &module_symbols(next.module).items[*used]});
  }
  return NULL;
}

/* Returns false if it is left to a program to take the library over. */
static bool borrow(struct taking *taking, const struct map *available,
                   const struct definition *found, const struct import *import) {
  struct context *context = taking->context;
  struct arena *arena = context->arena;
  const struct library *library = found->module->library;
  const char *hidden = hidden_variable(arena, available, found);
  problem obstacle =
      hidden ? text_format(arena, "it leads to the variable %s, which that library does not export",
                           symbol_demangle(arena, hidden))
             : NULL;
  if (library_cudart(arena, library) != CUDART_SHARED) obstacle = "it has a static cudart";
  if (module_flags(found->module) & RDCLINK_MODULE_LTO_ONLY) obstacle = "it has only LTO IR";
  if (!obstacle) {
    take(taking, found->module);
    return true;
  }
  if (!role_needs_image(taking->role) && obstacle_to_taking_over(taking, library)) return false;
  const char *symbol = symbol_demangle(arena, import->name);
  if (role_needs_image(taking->role))
    diag_error(context, "cannot use the device symbol %s of %s: %s", symbol, library->path,
               obstacle);
  else
    diag_warning(
        context,
        "the device symbol %s of %s works only in programs that are linked with rdclink: %s",
        symbol, library->path, obstacle);
  diag_detail(context, "used by %s", module_describe(arena, import->users.items[0]));
  hint_at_rebuilding(context, library,
                     ", or with -cudart shared and -device-entity-has-hidden-visibility=false");
  return role_needs_image(taking->role);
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
    hint_at_rebuilding(context, library, ", or link its static archive instead");
  }
  map_add(arena, &taking->adopted, library->path, library);
  EACH (each, inputs_modules_of(taking->inputs, library)) take(taking, *each);
}

/* Its host code and this binary's each see their own copy. */
static void warn_of_copies(const struct taking *taking, const struct selection *selection,
                           module_list offered) {
  struct context *context = taking->context;
  EACH (module, offered) {
    const struct choice *copy = map_get(&selection->by_id, (*module)->id);
    if (!copy || !(copy->flags & RDCLINK_MODULE_STATEFUL) || is_adopted(taking, *module) ||
        library_hides_module(context->arena, (*module)->library, *module))
      continue;
    diag_warning(context, "%s keeps its own copy of the device variables of %s", (*module)->file,
                 module_describe(context->arena, copy->module));
    hint_at_rebuilding(context, (*module)->library, ", to share them");
  }
}

static void take_what_is_needed(struct taking *taking, module_list linked, module_list offered) {
  struct arena *arena = taking->context->arena;
  const struct map defined = definitions_index(arena, linked);
  /* Vendors' libraries hold gigabytes of code, which most links have no reason to unpack. */
  bool wanted = false;
  EACH (import, imports_missing(arena, linked, &defined))
    wanted |= !device_runtime_symbol(taking->runtime, (*import)->name);
  if (!wanted) return;
  const struct map available = definitions_index(arena, offered);
  for (module_list users = linked; users.count;) {
    const size_t done = taking->taken.count;
    EACH (import, imports_missing(arena, users, &defined)) {
      const struct definition *found = map_get(&available, (*import)->name);
      if (!found || is_adopted(taking, found->module) ||
          (module_flags(found->module) & RDCLINK_MODULE_DEVRT))
        continue;
      if (!(module_flags(found->module) & RDCLINK_MODULE_STATEFUL))
        take(taking, found->module);
      else if (!taking->role.is_library || !borrow(taking, &available, found, *import))
        take_over(taking, found->module, *import);
    }
    if (taking->taken.count == done) return;
    users = (module_list){taking->taken.items + done, taking->taken.count - done, 0};
  }
}

choice_list foreign_modules_needed(struct context *context, struct role role,
                                   const struct inputs *inputs, const struct selection *selection) {
  struct arena *arena = context->arena;
  struct taking taking = {
      .context = context, .role = role, .inputs = inputs, .runtime = selection->runtime};
  module_list offered = {0};
  EACH (library, selection->left_out)
    EACH (module, inputs_modules_of(inputs, *library)) PUSH(arena, offered, *module);
  if (offered.count) take_what_is_needed(&taking, selection->linked, offered);
  warn_of_copies(&taking, selection, offered);
  choice_list choices = {0};
  EACH (module, taking.taken) {
    const uint32_t how =
        is_adopted(&taking, *module) ? RDCLINK_MODULE_ADOPTED : RDCLINK_MODULE_COPIED;
    PUSH(arena, choices, (struct choice){*module, module_flags(*module) | how});
  }
  return choices;
}
