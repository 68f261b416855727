#include "host/edit.h"

#include <string.h>

#include "base/file.h"
#include "format/response_file.h"
#include "host/nvcc_wrapper.h"

/* What happens to one word of the line. */
struct edit {
  string_list before, after;
  bool dropped;
};

struct editor {
  struct context *context;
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

static void keep(struct editor *editor, const struct input_edit *input) {
  struct arena *arena = editor->context->arena;
  /* nvcc reorders its options and inputs, so there the choice is made for all. */
  if (editor->line->is_nvcc) {
    list_add_once(arena, &editor->first, "-Wl,--no-as-needed");
    LIST_ADD(arena, editor->first, "-Wl,--push-state");
    EACH (file, input->files) add_for_linker(arena, &editor->first, *file);
    LIST_ADD(arena, editor->first, "-Wl,--pop-state");
    return;
  }
  LIST_ADD(arena, editor->edits[input->words.first].before, "-Wl,--push-state,--no-as-needed");
  LIST_ADD(arena, editor->edits[input->words.last].after, "-Wl,--pop-state");
}

static void replace(struct editor *editor, const struct input_edit *input) {
  for (size_t i = input->words.first; i <= input->words.last; i++) editor->edits[i].dropped = true;
  list_append(editor->context->arena, &editor->edits[input->words.first].before, input->files);
}

static void add_cudart(struct editor *editor, const char *cudart) {
  struct arena *arena = editor->context->arena;
  LIST_ADD(arena, editor->last, "-Wl,--push-state,-Bdynamic,--no-as-needed");
  add_for_linker(arena, &editor->last, cudart);
  LIST_ADD(arena, editor->last, "-Wl,--pop-state");
}

/* CMake pads the run path with empty entries, and replaces its own part when it installs. An entry
 * behind the padding would then follow an empty one, which means the current folder. */
static void add_run_path(struct editor *editor, const char *folder) {
  struct arena *arena = editor->context->arena;
  const struct link_line *line = editor->line;
  /* The -rpath below would make the linker ignore these. */
  EACH (each, link_line_inherited_run_path(arena, line))
    if (**each) add_for_linker(arena, &editor->last, text_format(arena, "-rpath=%s", *each));
  string_list *place = &editor->last;
  if (list_has(line->rpaths, ""))
    place = line->is_nvcc ? &editor->first : &editor->edits[line->first_rpath].before;
  add_for_linker(arena, place, text_format(arena, "-rpath=%s", folder));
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
  if (!file) return !words.count;
  /* Only single quotes survive a file of nvcc's options. */
  const char quote = strchr(file, '\'') ? '"' : '\'';
  LIST_ADD(arena, editor->first, "-Xcompiler", text_format(arena, "%c@%s%c", quote, file, quote));
  return true;
}

/* Moves the words into a file that nvcc reads through this variable. */
static bool send_past_wrapper(struct context *context, const char *variable, string_list *words,
                              string_list *command) {
  struct arena *arena = context->arena;
  if (!words->count) return true;
  if (context->verbose) diag_detail(context, "in %s: %s", variable, text_join(arena, *words, " "));
  const char *file = write_words(context, variable, *words);
  if (!file) return false;
  PUSH(arena, *command,
       nvcc_flags_setting(arena, variable, text_format(arena, "--options-file=\"%s\"", file)));
  words->count = 0;
  return true;
}

static string_list assemble(struct editor *editor, const char *object) {
  enum { LONGEST_LINE = 100000 };
  struct context *context = editor->context;
  struct arena *arena = context->arena;
  const struct link_line *line = editor->line;
  string_list command = {0}, rest = {0};
  if (object) PUSH(arena, rest, object);
  list_append(arena, &rest, editor->first);
  if (line->is_wrapper) {
    PUSH(arena, command, "env");
    if (!send_past_wrapper(context, "NVCC_PREPEND_FLAGS", &rest, &command) ||
        !send_past_wrapper(context, "NVCC_APPEND_FLAGS", &editor->last, &command))
      return (string_list){0};
  }
  list_append(arena, &command, line->launcher);
  list_append(arena, &command, (string_list){line->words.items, line->driver_end, 0});
  for (size_t i = line->driver_end; i < line->words.count; i++) {
    list_append(arena, &rest, editor->edits[i].before);
    if (!editor->edits[i].dropped) PUSH(arena, rest, line->words.items[i]);
    list_append(arena, &rest, editor->edits[i].after);
  }
  list_append(arena, &rest, editor->last);
  size_t length = 0;
  EACH (word, rest) length += strlen(*word) + 1;
  /* A wrapper would not look into the file. */
  if (length < LONGEST_LINE || context->dry_run || line->is_wrapper) {
    list_append(arena, &command, rest);
    return command;
  }
  const char *file = write_words(context, "arguments", rest);
  if (!file) return (string_list){0};
  PUSH(arena, command, text_format(arena, line->is_nvcc ? "--options-file=%s" : "@%s", file));
  return command;
}

string_list host_link_edit(struct context *context, const struct link_line *line,
                           const struct host_edits *edits) {
  struct editor editor = {.context = context,
                          .line = line,
                          .edits =
                              arena_alloc(context->arena, line->words.count * sizeof(struct edit))};
  /* Under -x, nvcc would take the object for a source. */
  const bool hides_object = line->language && edits->object;
  if (hides_object) add_for_linker(context->arena, &editor.first, edits->object);
  EACH (input, edits->kept) keep(&editor, input);
  EACH (input, edits->replaced) replace(&editor, input);
  EACH (word, edits->linker_words) add_for_linker(context->arena, &editor.last, *word);
  if (edits->cudart) add_cudart(&editor, edits->cudart);
  if (edits->run_path) add_run_path(&editor, edits->run_path);
  if (line->is_nvcc && !address_to_nvcc(&editor, edits->cudart != NULL)) return (string_list){0};
  list_append(context->arena, &editor.last, edits->libraries);
  return assemble(&editor, hides_object ? NULL : edits->object);
}
