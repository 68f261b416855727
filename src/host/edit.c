#include "host/edit.h"

#include <string.h>

#include "base/path.h"
#include "format/response_file.h"
#include "inputs/search.h"
#include "toolkit/compiler.h"

/* What happens to one word of the line. */
struct edit {
  string_list before, after;
  bool dropped;
};

struct editor {
  struct context *context;
  const struct request *request;
  const struct inputs *inputs;
  const struct link_line *line;
  struct edit *edits;
  string_list first, last; /* for the compiler: before and after all its other words */
};

static void add_for_linker(struct arena *arena, string_list *words, const char *word) {
  if (strchr(word, ','))
    LIST_ADD(arena, *words, "-Xlinker", word);
  else
    PUSH(arena, *words, text_format(arena, "-Wl,%s", word));
}

static void drop(struct editor *editor, struct word_range words) {
  for (size_t i = words.first; i <= words.last; i++) editor->edits[i].dropped = true;
}

/* The library of a device function may have no host symbol that anything uses. */
static void keep_device_dependencies(struct editor *editor) {
  struct arena *arena = editor->context->arena;
  FOR_EACH (each, editor->inputs->gathered) {
    bool needed = false;
    FOR_EACH (library, each->libraries)
      needed |= (*library)->reaches_code || (*library)->modules.count;
    if (!needed) continue;
    /* nvcc reorders its options and inputs, so there the choice is made for all. */
    if (editor->line->is_nvcc) {
      list_add_once(arena, &editor->first, "-Wl,--no-as-needed");
      LIST_ADD(arena, editor->first, "-Wl,--push-state");
      FOR_EACH (library, each->libraries) add_for_linker(arena, &editor->first, (*library)->path);
      LIST_ADD(arena, editor->first, "-Wl,--pop-state");
      continue;
    }
    LIST_ADD(arena, editor->edits[each->input->words.first].before,
             "-Wl,--push-state,--no-as-needed");
    LIST_ADD(arena, editor->edits[each->input->words.last].after, "-Wl,--pop-state");
  }
}

/* An archive that is linked whole gives way to its other members. */
static bool drop_earlier_links(struct editor *editor) {
  struct context *context = editor->context;
  FOR_EACH (each, editor->inputs->gathered) {
    if (!each->has_earlier_link) continue;
    const size_t word = each->input->words.first;
    drop(editor, each->input->words);
    FOR_EACH (unit, each->other_units) {
      const char *name =
          text_format(context->arena, "member-%zu-%td.o", word, unit - each->other_units.items);
      const char *path = scratch_write(context, name, one_piece(context->arena, unit->elf.bytes));
      if (!path) return false;
      PUSH(context->arena, editor->edits[word].before, path);
    }
  }
  return true;
}

static const char *named_shared_cudart(const struct inputs *inputs) {
  FOR_EACH (library, inputs->named)
    if (library_is_cudart((*library)->file)) return (*library)->path;
  return NULL;
}

const char *shared_cudart_find(struct context *context, const struct request *request,
                               const struct inputs *inputs, const struct toolkit *toolkit) {
  struct arena *arena = context->arena;
  const char *named = named_shared_cudart(inputs);
  if (named) return named;
  FOR_EACH (library, inputs->libraries.all)
    if (library_is_cudart((*library)->file) && (*library)->needed_by->reaches_code)
      return (*library)->path;
  string_list folders = {0};
  FOR_EACH (each, inputs->gathered)
    if (each->static_cudart && *each->static_cudart)
      PUSH(arena, folders, path_folder(arena, each->static_cudart));
  if (toolkit)
    list_append(
        arena, &folders,
        toolkit_library_folders(arena, toolkit, inputs->machine, request->device.target_folder));
  list_append(arena, &folders, inputs->folders);
  const char *found = path_search(arena, folders, "libcudart.so");
  if (found) return found;
  diag_error(context,
             "cannot find libcudart.so, which all binaries that share device code must use");
  diag_hint(context, "give its folder with -L, or name the toolkit with --nvcc or RDCLINK_NVCC");
  return NULL;
}

static bool lists_folder(struct arena *arena, string_list folders, const char *folder) {
  const char *identity = path_identity(arena, folder);
  FOR_EACH (each, folders) {
    const char *other = path_identity(arena, *each);
    if (other && identity && text_equal(other, identity)) return true;
  }
  return false;
}

/* CMake pads the run path with empty entries, and replaces its own part when it installs. An entry
 * behind the padding would then follow an empty one, which means the current folder. */
static void add_run_path(struct editor *editor, const char *library) {
  struct arena *arena = editor->context->arena;
  const struct link_line *line = editor->line;
  const char *folder = path_folder(arena, path_absolute(arena, library));
  string_list system = system_library_folders(arena, editor->inputs->machine, line->sysroot),
              standard = {0};
  FOR_EACH (each, system)
    if (!strstr(*each, "/usr/local/")) PUSH(arena, standard, *each);
  if (editor->request->no_rpath || lists_folder(arena, line->rpaths, folder) ||
      lists_folder(arena, standard, folder))
    return;
  /* The -rpath below would make the linker ignore these. */
  const string_list inherited = link_line_inherited_run_path(arena, line);
  FOR_EACH (each, inherited)
    if (**each) add_for_linker(arena, &editor->last, text_format(arena, "-rpath=%s", *each));
  string_list *place = &editor->last;
  if (list_has(line->rpaths, ""))
    place = line->is_nvcc ? &editor->first : &editor->edits[line->first_rpath].before;
  add_for_linker(arena, place, text_format(arena, "-rpath=%s", folder));
}

static bool names_cudart(const struct editor *editor) {
  FOR_EACH (each, editor->inputs->gathered)
    if (each->static_cudart) return true;
  return editor->line->is_nvcc || named_shared_cudart(editor->inputs);
}

static bool use_shared_cudart(struct editor *editor, const struct toolkit *toolkit) {
  struct arena *arena = editor->context->arena;
  const char *cudart =
      shared_cudart_find(editor->context, editor->request, editor->inputs, toolkit);
  if (!cudart) return false;
  FOR_EACH (each, editor->inputs->gathered)
    if (each->static_cudart) drop(editor, each->input->words);
  if (editor->request->device.cudart && editor->line->is_nvcc)
    drop(editor, editor->request->device.cudart_words);
  LIST_ADD(arena, editor->last, "-Wl,--push-state,-Bdynamic,--no-as-needed");
  add_for_linker(arena, &editor->last, cudart);
  LIST_ADD(arena, editor->last, "-Wl,--pop-state");
  add_run_path(editor, cudart);
  return true;
}

static bool must_share_cudart(const struct request *request, const struct selection *selection) {
  return selection->shares || request->group ||
         (request->is_library && !request->plugin && !request->separate);
}

static void add_device_runtime(struct editor *editor, const struct selection *selection) {
  FOR_EACH (module, selection->listed) {
    if (*module == selection->devrt && !editor->inputs->devrt && !editor->line->is_nvcc)
      add_for_linker(editor->context->arena, &editor->last, selection->devrt_path);
    /* A program exports a symbol only where a library on its line asks for it. */
    if (((*module)->flags & RDCLINK_MODULE_ADOPTED) && !editor->request->is_library)
      add_for_linker(editor->context->arena, &editor->last,
                     text_format(editor->context->arena,
                                 "--export-dynamic-symbol=" REGISTER_PREFIX "%s", (*module)->id));
  }
}

static const char *write_words(struct context *context, const char *name, string_list words) {
  return scratch_write(context, name,
                       one_piece(context->arena, response_join(context->arena, words)));
}

/* nvcc hands its options to a shell, so the linker's go through a file that only the compiler
 * reads. */
static bool address_to_nvcc(struct editor *editor, bool shared_cudart) {
  struct arena *arena = editor->context->arena;
  string_list words = editor->first;
  list_append(arena, &words, editor->last);
  editor->first = editor->last = (string_list){0};
  LIST_ADD(arena, editor->last, "-nodlink");
  if (shared_cudart) LIST_ADD(arena, editor->last, "-cudart", "none");
  if (editor->context->verbose && words.count)
    diag_detail(editor->context, "for the host compiler: %s", text_join(arena, words, " "));
  const char *file = words.count ? write_words(editor->context, "host-options", words) : NULL;
  if (file) LIST_ADD(arena, editor->first, "-Xcompiler", text_format(arena, "\"@%s\"", file));
  return file || !words.count;
}

static string_list assemble(struct editor *editor, const char *object) {
  enum { LONGEST_LINE = 100000 };
  struct context *context = editor->context;
  struct arena *arena = context->arena;
  const struct link_line *line = editor->line;
  string_list command = {0}, rest = {0};
  list_append(arena, &command, (string_list){line->words.items, line->driver_end, 0});
  if (object) PUSH(arena, rest, object);
  list_append(arena, &rest, editor->first);
  for (size_t i = line->driver_end; i < line->words.count; i++) {
    list_append(arena, &rest, editor->edits[i].before);
    if (!editor->edits[i].dropped) PUSH(arena, rest, line->words.items[i]);
    list_append(arena, &rest, editor->edits[i].after);
  }
  list_append(arena, &rest, editor->last);
  size_t length = 0;
  FOR_EACH (word, rest) length += strlen(*word) + 1;
  if (length < LONGEST_LINE || context->dry_run) {
    list_append(arena, &command, rest);
    return command;
  }
  const char *file = write_words(context, "arguments", rest);
  if (!file) return (string_list){0};
  PUSH(arena, command, text_format(arena, line->is_nvcc ? "--options-file=%s" : "@%s", file));
  return command;
}

string_list host_link_command(struct context *context, const struct request *request,
                              const struct inputs *inputs, const struct outcome *outcome,
                              const char *object) {
  const struct link_line *line = &request->line;
  struct editor editor = {.context = context,
                          .request = request,
                          .inputs = inputs,
                          .line = line,
                          .edits =
                              arena_alloc(context->arena, line->words.count * sizeof(struct edit))};
  keep_device_dependencies(&editor);
  add_device_runtime(&editor, outcome->selection);
  const bool shared =
      names_cudart(&editor) ? must_share_cudart(request, outcome->selection) : object != NULL;
  if (!drop_earlier_links(&editor) || (shared && !use_shared_cudart(&editor, outcome->toolkit)) ||
      (line->is_nvcc && !address_to_nvcc(&editor, shared)))
    return (string_list){0};
  return assemble(&editor, object);
}
