#include "link/host_changes.h"

#include "base/file.h"
#include "base/path.h"
#include "inputs/reached.h"
#include "inputs/supplied.h"
#include "link/cudart.h"
#include "toolkit/compiler.h"

/* Whether the image has code of the library, or of one that it depends on. */
static bool brings_code(const struct link *link, const struct library *library) {
  struct arena *arena = link->context->arena;
  if (!link->inputs->has_apart || !library->reaches_code)
    return inputs_modules_of(link->inputs, library).count;
  EACH (each, libraries_reach(arena, (library_list){&library, 1, 0}, true))
    if (inputs_modules_of(link->inputs, *each).count) return true;
  return false;
}

/* What a library's image has dropped may need any of them, in a link of its users. */
static bool may_need_any(const struct link *link) {
  struct arena *arena = link->context->arena;
  if (!link->image) return true;
  if (!role_has_companion(link->request->role)) return false;
  const struct map defined = definitions_index(arena, link->selection->linked);
  struct map definers = {0};
  imports_not_in_tables(arena, link->inputs,
                        imports_missing(arena, link->selection->linked, &defined), &definers);
  return definers.entries;
}

/* The library of a device function may have no host symbol that anything uses. */
static void keep_device_dependencies(const struct link *link, struct host_edits *edits) {
  struct arena *arena = link->context->arena;
  const bool keeps_all = !link->inputs->has_apart || may_need_any(link);
  EACH (each, link->inputs->gathered) {
    struct input_edit edit = {.words = each->input->words};
    bool needed = false;
    EACH (library, each->libraries) {
      needed |= (keeps_all && (*library)->reaches_code) || brings_code(link, *library);
      PUSH(arena, edit.files, (*library)->path);
    }
    if (needed) PUSH(arena, edits->kept, edit);
  }
}

/* Companions go too. An archive that is linked whole gives way to its other members. */
static bool drop_earlier_links(const struct link *link, struct host_edits *edits) {
  struct context *context = link->context;
  EACH (each, link->inputs->gathered) {
    if (!each->has_earlier_link && !each->is_companion) continue;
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
  cudart_warn_if_overridden(link);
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
  EACH (word, link->inputs->wrapper_words)
    PUSH(link->context->arena, edits->replaced, (struct input_edit){.words = {*word, *word}});
  keep_device_dependencies(link, edits);
  add_words_for_modules(link, edits);
  const bool shared = cudart_is_named(link) ? cudart_must_be_shared(link) : object != NULL;
  return drop_earlier_links(link, edits) && (!shared || use_shared_cudart(link, edits));
}
