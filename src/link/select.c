/* A link makes two lists of modules, and they differ.
 *
 * The linked modules go into the image: the binary's own, and those of every library that it
 * reaches. The listed modules go into the table, and are those that this binary answers for at run
 * time: its own, and those of libraries that have no table to speak for them.
 *
 * One module can come twice, as when a library and its user both link one archive. It is linked
 * once. The user lists it as optional, since the host linker may or may not have pulled it in. Two
 * modules under one id are an error unless they can be one: the same code, and either no variables
 * or an origin that a static build would also have merged. */
#include "link/select.h"

#include <string.h>

#include "base/hash.h"
#include "inputs/definitions.h"
#include "inputs/library_code.h"
#include "link/foreign.h"

struct selecting {
  struct context *context;
  const struct request *request;
  const struct inputs *inputs;
  struct selection *selection;
  struct map listed, in_libraries; /* by id */
  struct map own_definitions;      /* which the device runtime need not be asked about */
};

static struct choice as_it_is(const struct selecting *selecting, const struct module *module) {
  struct choice choice = {module, module_flags(module)};
  if (module->all_flags_given || (choice.flags & RDCLINK_MODULE_DEVRT)) return choice;
  EACH (symbol, module_symbols(module)) {
    if (!symbol_is_import(symbol) || map_get(&selecting->own_definitions, symbol->name)) continue;
    const struct device_symbol *found =
        device_runtime_symbol(selecting->selection->runtime, symbol->name);
    if (found && found->linkage != LINKAGE_UNDEFINED) choice.flags |= RDCLINK_MODULE_NEEDS_DEVRT;
  }
  return choice;
}

static void check_same_module(struct context *context, struct choice one, struct choice other) {
  const struct module *first = one.module, *second = other.module;
  const uint32_t shareable = RDCLINK_MODULE_ARCHIVED | RDCLINK_MODULE_FOREIGN;
  const bool same = hash_equal(fatbin_hash(&first->fatbin), fatbin_hash(&second->fatbin));
  if (same && (first->library == second->library || first->device_only || second->device_only ||
               !(one.flags & RDCLINK_MODULE_STATEFUL) ||
               ((one.flags & shareable) && (other.flags & shareable))))
    return;
  if (same)
    diag_error(context, "two binaries each have their own device variables under one module id: %s",
               first->id);
  else
    diag_error(context, "two different modules have one id: %s", first->id);
  diag_detail(context, "one is %s", module_describe(context->arena, first));
  diag_detail(context, "the other is %s", module_describe(context->arena, second));
  if (!same && (one.flags & other.flags & RDCLINK_MODULE_ARCHIVED))
    diag_hint(context, "these are two builds of one static library: drop one, or link all its "
                       "users against the same");
  else
    diag_hint(context,
              same ? "compile that source into one library that both use"
                   : "compile that source once, or give each variant a file name of its own");
}

static void add_linked(struct selecting *selecting, struct choice choice) {
  struct context *context = selecting->context;
  struct selection *selection = selecting->selection;
  const struct module *module = choice.module;
  problem damage = module_damage(module);
  if (damage) diag_error(context, "%s: %s", module->file, damage);
  if (damage || (choice.flags & RDCLINK_MODULE_DEVRT)) return;
  const struct choice *earlier = map_get(&selection->by_id, module->id);
  if (earlier) {
    check_same_module(context, *earlier, choice);
    return;
  }
  map_add(context->arena, &selection->by_id, module->id,
          arena_copy(context->arena, &choice, sizeof choice));
  PUSH(context->arena, selection->linked, module);
}

static void add_listed(struct selecting *selecting, struct choice choice) {
  struct arena *arena = selecting->context->arena;
  if (!selecting->request->role.is_group &&
      map_add(arena, &selecting->listed, choice.module->id, choice.module))
    PUSH(arena, selecting->selection->listed, choice);
}

/* No host code registers what only a named archive has, so the table holds a copy of it. */
static struct choice from_library(struct choice choice) {
  if (choice.module->device_only)
    choice.flags = (choice.flags & ~(uint32_t)RDCLINK_MODULE_FOREIGN) | RDCLINK_MODULE_ARCHIVED;
  else if (choice.module->library->kind == LIBRARY_UNLINKED)
    choice.flags |= RDCLINK_MODULE_ADOPTED;
  return choice;
}

/* Returns the modules of the libraries that join whole. */
static choice_list sort_out_libraries(struct selecting *selecting) {
  struct arena *arena = selecting->context->arena;
  struct selection *selection = selecting->selection;
  choice_list joining = {0};
  EACH (code, selecting->inputs->code) {
    const struct library *library = code->library;
    if (library_keeps_own_link(arena, library)) {
      PUSH(arena, selection->left_out, library);
      continue;
    }
    if (library->kind == LIBRARY_TABLED) PUSH(arena, selection->libraries, library);
    selection->shares |= library->kind != LIBRARY_PLAIN || code->modules.count;
    EACH (module, code->modules) PUSH(arena, joining, from_library(as_it_is(selecting, *module)));
  }
  EACH (library, selecting->inputs->libraries.all)
    if (library_is_separate(*library)) PUSH(arena, selection->left_out, *library);
  return joining;
}

static void note_library_module(struct selecting *selecting, struct choice choice) {
  if (choice.module->device_only || (choice.flags & RDCLINK_MODULE_FOREIGN))
    add_listed(selecting, choice);
  if (!(choice.flags & RDCLINK_MODULE_COPIED))
    map_add(selecting->context->arena, &selecting->in_libraries, choice.module->id, choice.module);
}

static void list_own_module(struct selecting *selecting, struct choice choice) {
  if (map_get(&selecting->in_libraries, choice.module->id)) {
    if (choice.module->device_only) return;
    if (choice.flags & RDCLINK_MODULE_ARCHIVED) choice.flags |= RDCLINK_MODULE_OPTIONAL;
  }
  add_listed(selecting, choice);
}

/* `wrap` drops an earlier device link where it can, and does it again. */
static bool stays_covered(const struct selecting *selecting, const struct module *module) {
  const enum cover cover = inputs_cover(selecting->inputs, module->id);
  return cover == COVER_FIXED ||
         (cover == COVER_DROPPABLE && selecting->request->delivery != DELIVER_WRAPPED);
}

/* `nvcc -r` begins its object with a module that repeats all the others there. */
static bool repeats_neighbours(const struct selecting *selecting, const struct module *module) {
  if (!module->mixed_references) return false;
  module_list neighbours = {0};
  EACH (other, selecting->inputs->modules)
    if (*other != module && (*other)->file == module->file)
      PUSH(selecting->context->arena, neighbours, *other);
  const struct map theirs = definitions_index(selecting->context->arena, neighbours);
  bool repeats = false;
  EACH (symbol, module_symbols(module)) {
    if (symbol->linkage != LINKAGE_GLOBAL) continue;
    if (!map_get(&theirs, symbol->name)) return false;
    repeats = true;
  }
  return repeats;
}

static void add_own_modules(struct selecting *selecting) {
  const char *last_file = NULL;
  for (int device_only = 0; device_only < 2; device_only++) {
    EACH (module, selecting->inputs->modules) {
      if ((*module)->device_only != device_only || stays_covered(selecting, *module)) continue;
      struct choice choice = as_it_is(selecting, *module);
      if ((*module)->file != last_file && repeats_neighbours(selecting, *module))
        choice.flags = RDCLINK_MODULE_OPTIONAL;
      else
        add_linked(selecting, choice);
      last_file = (*module)->file;
      list_own_module(selecting, choice);
    }
  }
}

static void add_foreign_modules(struct selecting *selecting) {
  const struct role role = selecting->request->role;
  const choice_list foreign =
      foreign_modules_needed(selecting->context, role, selecting->inputs, selecting->selection);
  EACH (each, foreign) {
    each->flags |= as_it_is(selecting, each->module).flags;
    /* Taking a library over is the program's business. A copy serves the driver's link too. */
    const bool listed =
        role_needs_image(role) || !role.is_library || (each->flags & RDCLINK_MODULE_COPIED);
    const struct choice choice = listed ? from_library(*each) : *each;
    if (listed) note_library_module(selecting, choice);
    add_linked(selecting, choice);
    selecting->selection->shares = true;
  }
}

static void note_code_kinds(const struct request *request, const struct inputs *inputs,
                            struct selection *selection) {
  /* This takes the place of an earlier link, whose -dlto shows only in what -dc -dlto made. */
  bool had_lto = false, has_ir = false;
  selection->debug = request->device.debug;
  EACH (module, selection->linked) {
    if (module_flags(*module) & RDCLINK_MODULE_LTO_ONLY) selection->has_lto_only = true;
    has_ir |= fatbin_has(&(*module)->fatbin, CODE_LTO);
    had_lto |= inputs_cover(inputs, (*module)->id) == COVER_DROPPABLE &&
               fatbin_has(&(*module)->fatbin, CODE_LTO) &&
               !fatbin_has(&(*module)->fatbin, CODE_SASS);
    EACH (entry, (*module)->fatbin.entries) selection->debug |= fatbin_entry_is_debug(entry);
  }
  selection->lto = (request->device.lto && has_ir) || selection->has_lto_only || had_lto;
}

static const struct module *devrt_user(const struct selection *selection) {
  EACH (module, selection->linked) {
    const struct choice *choice = map_get(&selection->by_id, (*module)->id);
    if (selection->lto || (choice->flags & RDCLINK_MODULE_NEEDS_DEVRT)) return *module;
  }
  return NULL;
}

static void add_devrt(struct selecting *selecting) {
  struct context *context = selecting->context;
  struct selection *selection = selecting->selection;
  const struct module *user = devrt_user(selection);
  if (!user && !selecting->inputs->devrt_is_whole) return;
  if (selecting->request->device.no_devrt && !selecting->inputs->devrt) {
    if (user && !selection->lto)
      diag_warning(context, "%s calls the device runtime, which -cudadevrt none leaves out",
                   module_describe(context->arena, user));
    return;
  }
  selection->devrt = device_runtime_module(selection->runtime);
  selection->devrt_path = selection->runtime->path;
  if (!selection->devrt_path && user) {
    diag_error(context, "cannot find libcudadevrt.a, which %s needs",
               module_describe(context->arena, user));
    diag_hint(context, "give its folder with -L");
  }
  if (!selection->devrt) return;
  const struct choice choice = {selection->devrt, module_flags(selection->devrt) |
                                                      RDCLINK_MODULE_DEVRT |
                                                      RDCLINK_MODULE_ARCHIVED};
  if (!stays_covered(selecting, selection->devrt)) list_own_module(selecting, choice);
}

static int compare_ids(const void *left, const void *right) {
  const struct choice *a = left, *b = right;
  return strcmp(a->module->id, b->module->id);
}

const struct selection *modules_select(struct context *context, const struct request *request,
                                       const struct inputs *inputs, const struct toolkit *toolkit) {
  struct selection *selection = NEW(context->arena, struct selection);
  struct selecting selecting = {
      .context = context, .request = request, .inputs = inputs, .selection = selection};
  selection->runtime = NEW(context->arena, struct device_runtime);
  *selection->runtime = (struct device_runtime){
      .context = context, .request = request, .inputs = inputs, .toolkit = toolkit};
  module_list own = {0};
  EACH (module, inputs->modules)
    if (!(module_flags(*module) & RDCLINK_MODULE_DEVRT)) PUSH(context->arena, own, *module);
  selecting.own_definitions = definitions_index(context->arena, own);
  const choice_list joining = sort_out_libraries(&selecting);
  EACH (choice, joining) note_library_module(&selecting, *choice);
  add_own_modules(&selecting);
  EACH (choice, joining) add_linked(&selecting, *choice);
  add_foreign_modules(&selecting);
  note_code_kinds(request, inputs, selection);
  add_devrt(&selecting);
  SORT(selection->listed, compare_ids);
  return selection;
}

static bool is_devrt_used(struct arena *arena, const struct selection *selection,
                          bytes_list image_entries) {
  EACH (choice, selection->listed)
    if ((choice->flags & RDCLINK_MODULE_NEEDS_DEVRT) && !(choice->flags & RDCLINK_MODULE_LTO_ONLY))
      return true;
  struct fatbin image;
  if (fatbin_join(arena, image_entries, &image)) return true;
  EACH (symbol, fatbin_symbols(arena, &image)) {
    const struct device_symbol *theirs = device_runtime_symbol(selection->runtime, symbol->name);
    if (theirs && symbol_is_visible(theirs)) return true;
  }
  return false;
}

const struct selection *selection_after_lto(struct arena *arena, const struct selection *selection,
                                            bytes_list image_entries) {
  if (!selection->lto || !selection->devrt || selection->runtime->inputs->devrt_is_whole)
    return selection;
  if (is_devrt_used(arena, selection, image_entries)) return selection;
  struct selection *lighter = arena_copy(arena, selection, sizeof *lighter);
  lighter->listed = (choice_list){0};
  EACH (choice, selection->listed)
    if (choice->module != selection->devrt) PUSH(arena, lighter->listed, *choice);
  return lighter;
}

const struct selection *selection_with_pointers(struct arena *arena,
                                                const struct selection *selection) {
  struct selection *marked = arena_copy(arena, selection, sizeof *marked);
  marked->listed = (choice_list){0};
  EACH (choice, selection->listed) {
    const uint32_t mark = choice->flags & RDCLINK_MODULE_LTO_ONLY ? RDCLINK_MODULE_POINTERS : 0;
    PUSH(arena, marked->listed, (struct choice){choice->module, choice->flags | mark});
  }
  return marked;
}

module_list selection_own_modules(struct arena *arena, const struct selection *selection) {
  module_list own = {0};
  EACH (choice, selection->listed)
    if (table_module_is_own(choice->flags)) PUSH(arena, own, choice->module);
  return own;
}
