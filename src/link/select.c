#include "link/select.h"

#include <string.h>

#include "base/hash.h"
#include "base/path.h"
#include "inputs/library_code.h"
#include "link/foreign.h"

struct selecting {
  struct context *context;
  const struct request *request;
  struct inputs *inputs;
  struct selection *selection;
  struct map listed, in_libraries; /* by id */
};

static bool learn(struct context *context, struct module *module) {
  problem failure = module_learn(context->arena, module);
  return !failure || diag_error(context, "%s: %s", module->file, failure);
}

static void check_same_module(struct context *context, struct module *first,
                              struct module *second) {
  const uint32_t shareable = RDCLINK_MODULE_ARCHIVED | RDCLINK_MODULE_FOREIGN;
  const bool same = hash_equal(fatbin_hash(&first->fatbin), fatbin_hash(&second->fatbin));
  if (same && (first->library == second->library || first->device_only || second->device_only ||
               !(first->flags & RDCLINK_MODULE_STATEFUL) ||
               ((first->flags & shareable) && (second->flags & shareable))))
    return;
  if (same)
    diag_error(context, "two binaries each have their own device variables under one module id: %s",
               first->id);
  else
    diag_error(context, "two different modules have one id: %s", first->id);
  diag_detail(context, "one is %s", module_describe(context->arena, first));
  diag_detail(context, "the other is %s", module_describe(context->arena, second));
  diag_hint(context, same
                         ? "compile that source into one library that both use"
                         : "compile that source once, or give each variant a file name of its own");
}

static void add_linked(struct selecting *selecting, struct module *module) {
  struct context *context = selecting->context;
  struct selection *selection = selecting->selection;
  if (!learn(context, module) || (module->flags & RDCLINK_MODULE_DEVRT)) return;
  if (map_add(context->arena, &selection->by_id, module->id, module))
    PUSH(context->arena, selection->linked, module);
  else
    check_same_module(context, map_get(&selection->by_id, module->id), module);
}

static void add_listed(struct selecting *selecting, struct module *module) {
  struct arena *arena = selecting->context->arena;
  if (selecting->request->product != PRODUCT_GROUP &&
      map_add(arena, &selecting->listed, module->id, module))
    PUSH(arena, selecting->selection->listed, module);
}

static int compare_libraries(const void *left, const void *right) {
  return strcmp((*(struct library *const *)left)->file, (*(struct library *const *)right)->file);
}

static void use_named_archives(struct selecting *selecting, library_list libraries) {
  struct arena *arena = selecting->context->arena;
  FOR_EACH (pair, selecting->request->companions) {
    const char *archive = strchr(*pair, '=') + 1;
    const char *name = table_name_of(arena, text_copy(arena, *pair, (size_t)(archive - 1 - *pair)));
    FOR_EACH (library, libraries)
      if (text_equal(table_name_of(arena, (*library)->path), name) &&
          library_use_archive(selecting->context, *library, archive))
        PUSH(arena, selecting->inputs->files, archive);
  }
}

static bool keeps_own_link(struct arena *arena, struct library *library) {
  if (library->kind != LIBRARY_TABLED) return library->kind == LIBRARY_NVCC_LINKED;
  return library->tables.items[0].has_image && library_cudart(arena, library) == CUDART_STATIC;
}

/* In a cycle, a library's dependencies lead back to its own last build. */
static bool is_being_replaced(struct arena *arena, const struct request *request,
                              const struct library *library) {
  const char *output = request->binary ? path_identity(arena, request->binary) : NULL;
  const char *input = output ? path_identity(arena, library->path) : NULL;
  return (input && text_equal(input, output)) ||
         (request->line.soname && text_equal(request->line.soname, library->file));
}

/* Returns the libraries whose modules all join. Sorting them keeps the order of the link line out
 * of the image. */
static library_list sort_out_libraries(struct selecting *selecting) {
  struct context *context = selecting->context;
  struct selection *selection = selecting->selection;
  const library_list all = libraries_reach(context->arena, selecting->inputs->named, true);
  library_list reached = {0}, joining = {0};
  FOR_EACH (library, all)
    if (!is_being_replaced(context->arena, selecting->request, *library))
      PUSH(context->arena, reached, *library);
  SORT(reached, compare_libraries);
  FOR_EACH (library, reached) library_read_code(context, *library, &selecting->inputs->files);
  use_named_archives(selecting, reached);
  FOR_EACH (library, reached) {
    if ((*library)->kind != LIBRARY_PLAIN)
      PUSH(context->arena, selecting->inputs->files, (*library)->path);
    if (keeps_own_link(context->arena, *library)) {
      PUSH(context->arena, selection->left_out, *library);
      continue;
    }
    if ((*library)->kind == LIBRARY_TABLED) PUSH(context->arena, selection->libraries, *library);
    if ((*library)->kind != LIBRARY_PLAIN || (*library)->modules.count)
      PUSH(context->arena, joining, *library);
  }
  FOR_EACH (library, selecting->inputs->libraries.all)
    if (library_is_separate(*library)) PUSH(context->arena, selection->left_out, *library);
  return joining;
}

/* No host code registers what only a named archive has, so the table holds a copy of it. */
static void note_library_module(struct selecting *selecting, struct module *module) {
  if (module->library->kind == LIBRARY_UNLINKED && !module->device_only)
    module->flags |= RDCLINK_MODULE_ADOPTED;
  if (module->device_only) {
    module->flags = (module->flags & ~(uint32_t)RDCLINK_MODULE_FOREIGN) | RDCLINK_MODULE_ARCHIVED;
  } else if (module->flags & RDCLINK_MODULE_COPIED) {
    add_listed(selecting, module);
    return;
  }
  if (module->device_only || (module->flags & RDCLINK_MODULE_FOREIGN))
    add_listed(selecting, module);
  map_add(selecting->context->arena, &selecting->in_libraries, module->id, module);
}

static void list_own_module(struct selecting *selecting, struct module *module) {
  if (map_get(&selecting->in_libraries, module->id)) {
    if (module->device_only) return;
    if (module->flags & RDCLINK_MODULE_ARCHIVED) module->flags |= RDCLINK_MODULE_OPTIONAL;
  }
  add_listed(selecting, module);
}

/* `wrap` drops an earlier device link and does it again, where that link is an object of its own.
 */
static bool stays_covered(const struct selecting *selecting, const struct module *module) {
  const char *file = map_get(&selecting->inputs->covered, module->id);
  return file && (*file || !selecting->request->wrapping);
}

static void add_own_modules(struct selecting *selecting) {
  for (int device_only = 0; device_only < 2; device_only++) {
    FOR_EACH (module, selecting->inputs->modules) {
      if ((*module)->device_only != device_only || stays_covered(selecting, *module)) continue;
      add_linked(selecting, *module);
      list_own_module(selecting, *module);
    }
  }
}

static void note_code_kinds(const struct request *request, struct selection *selection) {
  selection->debug = request->device.debug;
  FOR_EACH (module, selection->linked) {
    if ((*module)->flags & RDCLINK_MODULE_LTO_ONLY) selection->has_lto_only = true;
    FOR_EACH (entry, (*module)->fatbin.entries) selection->debug |= fatbin_entry_is_debug(entry);
  }
  selection->lto = request->device.lto || selection->has_lto_only;
}

static const struct module *devrt_user(const struct selection *selection) {
  FOR_EACH (module, selection->linked)
    if (selection->lto || ((*module)->flags & RDCLINK_MODULE_NEEDS_DEVRT)) return *module;
  return NULL;
}

static const char *find_devrt(struct selecting *selecting, const struct toolkit *toolkit) {
  struct arena *arena = selecting->context->arena;
  const struct inputs *inputs = selecting->inputs;
  if (inputs->devrt || selecting->request->device.no_devrt) return inputs->devrt;
  string_list folders = {0};
  if (toolkit)
    folders = toolkit_library_folders(arena, toolkit, inputs->machine,
                                      selecting->request->device.target_folder);
  list_append(arena, &folders, inputs->folders);
  return path_search(arena, folders, "libcudadevrt.a");
}

static void add_devrt(struct selecting *selecting, const struct toolkit *toolkit) {
  struct context *context = selecting->context;
  struct selection *selection = selecting->selection;
  const struct module *user = devrt_user(selection);
  if (!user && !selecting->inputs->devrt_is_whole) return;
  const char *path = find_devrt(selecting, toolkit);
  if (!path && user && !selecting->request->device.no_devrt) {
    diag_error(context, "cannot find libcudadevrt.a, which %s needs",
               module_describe(context->arena, user));
    diag_hint(context, "give its folder with -L");
  }
  if (!path && user && selecting->request->device.no_devrt && !selection->lto)
    diag_warning(context, "%s calls the device runtime, which -cudadevrt none leaves out",
                 module_describe(context->arena, user));
  if (!path) return;
  unit_list units = {0};
  module_list modules = {0};
  problem failure = units_of_file(context->arena, path, &units);
  FOR_EACH (unit, units)
    if (!failure) failure = modules_read(context->arena, &unit->elf, path, &modules);
  if (failure || modules.count != 1) {
    diag_error(context, "%s is not the device runtime: %s", path,
               failure ? failure : "it should hold one module");
    return;
  }
  selection->devrt = modules.items[0];
  selection->devrt_path = path;
  selection->devrt->flags |= RDCLINK_MODULE_DEVRT | RDCLINK_MODULE_ARCHIVED;
  if (!stays_covered(selecting, selection->devrt)) list_own_module(selecting, selection->devrt);
}

static int compare_ids(const void *left, const void *right) {
  return strcmp((*(struct module *const *)left)->id, (*(struct module *const *)right)->id);
}

struct selection *modules_select(struct context *context, const struct request *request,
                                 struct inputs *inputs, const struct toolkit *toolkit) {
  struct selection *selection = NEW(context->arena, struct selection);
  struct selecting selecting = {
      .context = context, .request = request, .inputs = inputs, .selection = selection};
  const library_list joining = sort_out_libraries(&selecting);
  FOR_EACH (library, joining)
    FOR_EACH (module, (*library)->modules) note_library_module(&selecting, *module);
  add_own_modules(&selecting);
  FOR_EACH (library, joining)
    FOR_EACH (module, (*library)->modules) add_linked(&selecting, *module);
  const module_list foreign = foreign_modules_needed(context, request, selection);
  FOR_EACH (module, foreign) {
    /* Taking a library over is the program's business. A copy serves the driver's link too. */
    if (request->product != PRODUCT_PACKED || !request->is_library ||
        ((*module)->flags & RDCLINK_MODULE_COPIED))
      note_library_module(&selecting, *module);
    add_linked(&selecting, *module);
  }
  selection->shares = joining.count || foreign.count;
  note_code_kinds(request, selection);
  add_devrt(&selecting, toolkit);
  SORT(selection->listed, compare_ids);
  return selection;
}

module_list selection_own_modules(struct arena *arena, const struct selection *selection) {
  module_list own = {0};
  FOR_EACH (module, selection->listed)
    if (table_module_is_own((*module)->flags)) PUSH(arena, own, *module);
  return own;
}
