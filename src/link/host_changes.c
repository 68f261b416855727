#include "link/host_changes.h"

#include "base/file.h"
#include "base/path.h"
#include "inputs/reached.h"
#include "toolkit/compiler.h"

/* The library of a device function may have no host symbol that anything uses. */
static void keep_device_dependencies(const struct link *link, struct host_edits *edits) {
  struct arena *arena = link->context->arena;
  EACH (each, link->inputs->gathered) {
    struct input_edit edit = {.words = each->input->words};
    bool needed = false;
    EACH (library, each->libraries) {
      needed |= (*library)->reaches_code || inputs_modules_of(link->inputs, *library).count;
      PUSH(arena, edit.files, (*library)->path);
    }
    if (needed) PUSH(arena, edits->kept, edit);
  }
}

/* An archive that is linked whole gives way to its other members. */
static bool drop_earlier_links(const struct link *link, struct host_edits *edits) {
  struct context *context = link->context;
  EACH (each, link->inputs->gathered) {
    if (!each->has_earlier_link) continue;
    struct input_edit edit = {.words = each->input->words};
    EACH (unit, each->other_units) {
      const char *name =
          text_format(context->arena, "member-%zu-%zu.o", edit.words.first, edit.files.count);
      const char *path = scratch_write(context, name, one_piece(context->arena, unit->elf.bytes));
      if (!path) return false;
      PUSH(context->arena, edit.files, path);
    }
    PUSH(context->arena, edits->replaced, edit);
  }
  return true;
}

static const char *named_shared_cudart(const struct inputs *inputs) {
  EACH (library, inputs->named)
    if (library_is_cudart((*library)->file)) return (*library)->path;
  return NULL;
}

const char *shared_cudart_find(const struct link *link) {
  struct context *context = link->context;
  const struct inputs *inputs = link->inputs;
  struct arena *arena = context->arena;
  const char *named = named_shared_cudart(inputs);
  if (named) return named;
  EACH (library, inputs->libraries.all)
    if (library_is_cudart((*library)->file) && (*library)->needed_by->reaches_code)
      return (*library)->path;
  string_list folders = {0};
  EACH (each, inputs->gathered)
    if (each->path) PUSH(arena, folders, path_folder(arena, each->path));
  if (link->toolkit)
    list_append(arena, &folders,
                toolkit_library_folders(arena, link->toolkit, inputs->machine,
                                        link->request->device.target_folder));
  list_append(arena, &folders, inputs->folders);
  const char *found = path_search(arena, folders, "libcudart.so");
  if (found) return found;
  diag_error(context,
             "cannot find libcudart.so, which all binaries that share device code must use");
  diag_hint(context, "give its folder with -L, or name the toolkit with --nvcc or RDCLINK_NVCC");
  return NULL;
}

static bool names_cudart(const struct link *link) {
  EACH (each, link->inputs->gathered)
    if (each->is_static_cudart) return true;
  return link->request->line.is_nvcc || named_shared_cudart(link->inputs);
}

static bool must_share_cudart(const struct link *link) {
  const struct role role = link->request->role;
  return link->selection->shares || role.is_member ||
         (role.is_library && !role.is_plugin && !role.is_separate);
}

/* nvcc names these together with its cudart, and so drops them with it. */
static void restore_nvcc_libraries(const struct link *link, struct host_edits *edits) {
  struct arena *arena = link->context->arena;
  const struct device_options *device = &link->request->device;
  if (device->cudart && text_equal(device->cudart, "none")) return;
  if (!device->no_devrt) PUSH(arena, edits->libraries, "-lcudadevrt");
  LIST_ADD(arena, edits->libraries, "-lrt", "-lpthread", "-ldl");
}

static bool use_shared_cudart(const struct link *link, struct host_edits *edits) {
  struct arena *arena = link->context->arena;
  const struct request *request = link->request;
  edits->cudart = shared_cudart_find(link);
  if (!edits->cudart) return false;
  EACH (each, link->inputs->gathered)
    if (each->is_static_cudart)
      PUSH(arena, edits->replaced, (struct input_edit){.words = each->input->words});
  if (request->device.cudart && request->line.is_nvcc)
    PUSH(arena, edits->replaced, (struct input_edit){.words = request->device.cudart_words});
  if (request->line.is_nvcc) restore_nvcc_libraries(link, edits);
  if (!request->no_rpath)
    edits->run_path = run_path_for(arena, edits->cudart, link->inputs->machine,
                                   request->line.sysroot, request->line.rpaths);
  return true;
}

static void add_devrt(const struct link *link, struct host_edits *edits) {
  struct arena *arena = link->context->arena;
  const struct link_line *line = &link->request->line;
  const char *path = link->selection->devrt_path;
  /* Behind nvcc the linker's words come before the objects, where an archive would go unused. */
  if (line->is_nvcc)
    PUSH(arena, edits->libraries, line->language ? "-lcudadevrt" : path);
  else
    PUSH(arena, edits->linker_words, path);
}

static void add_words_for_modules(const struct link *link, struct host_edits *edits) {
  struct arena *arena = link->context->arena;
  const struct selection *selection = link->selection;
  EACH (choice, selection->listed) {
    if (choice->module == selection->devrt && !link->inputs->devrt) add_devrt(link, edits);
    /* A program exports a symbol only where a library on its line asks for it. */
    if ((choice->flags & RDCLINK_MODULE_ADOPTED) && !link->request->role.is_library)
      PUSH(arena, edits->linker_words,
           text_format(arena, "--export-dynamic-symbol=" REGISTER_PREFIX "%s", choice->module->id));
  }
}

bool host_changes_decide(const struct link *link, const char *object, struct host_edits *edits) {
  *edits = (struct host_edits){.object = object};
  /* The sources that -x was for are objects by now. */
  const struct link_line *line = &link->request->line;
  if (line->language_words.first && !line->language)
    PUSH(link->context->arena, edits->replaced, (struct input_edit){.words = line->language_words});
  keep_device_dependencies(link, edits);
  add_words_for_modules(link, edits);
  const bool shared = names_cudart(link) ? must_share_cudart(link) : object != NULL;
  return drop_earlier_links(link, edits) && (!shared || use_shared_cudart(link, edits));
}
