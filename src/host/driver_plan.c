/* GCC and Clang print their commands for -###, and nvcc for --dryrun. The link is the last one that
 * has the marker, a library that is added to the question for this purpose. */
#include "host/driver_plan.h"

#include <string.h>

#include "base/job.h"
#include "base/path.h"
#include "format/linker_script.h"
#include "format/response_file.h"
#include "host/nvcc_wrapper.h"

static const char marker[] = "-lrdclink-marker";

/* What the command prints with two more words, or "". Whatever is wrong with it, the real link will
 * say. A response file cannot shorten it, since GCC would then print one in place of the folders.
 */
static const char *answer_to(struct context *context, string_list command, const char *first,
                             const char *second) {
  enum { LONGEST_QUESTION = 100000 };
  struct job job = {0};
  list_append(context->arena, &job.command, command);
  PUSH(context->arena, job.command, first);
  if (second) PUSH(context->arena, job.command, second);
  size_t length = 0;
  EACH (word, job.command) length += strlen(*word) + 1 + sizeof *word;
  if (length > LONGEST_QUESTION || !path_find_program(context->arena, job.command.items[0]))
    return "";
  return job_run(context, &job) ? buffer_text(&job.output) : "";
}

static string_list marked_command(struct arena *arena, const char *answer, const char *prefix) {
  const string_list lines = text_split(arena, answer, '\n');
  for (size_t i = lines.count; i--;) {
    const char *command = text_after(lines.items[i], prefix);
    string_list words = {0};
    if (command && !response_split(arena, bytes_of_text(command), &words) &&
        list_has(words, marker))
      return words;
  }
  return (string_list){0};
}

static const struct driver_plan *read_plan(struct arena *arena, string_list question,
                                           string_list link) {
  if (!link.count) return NULL;
  struct driver_plan *plan = NEW(arena, struct driver_plan);
  *plan = (struct driver_plan){.question = question, .program = link.items[0]};
  for (size_t i = 1; i < link.count; i++)
    link_line_add_linker_word(arena, &plan->line, link.items[i], (struct word_range){0});
  return plan;
}

const struct driver_plan *driver_plan_of_command(struct context *context, string_list command) {
  const char *answer = answer_to(context, command, "-###", marker);
  return read_plan(context->arena, command, marked_command(context->arena, answer, " "));
}

/* nvcc finds the host compiler on a PATH of its own. */
static const char *program_of_nvcc(struct arena *arena, const char *answer, const char *name) {
  static const char setting[] = "#$ PATH=";
  const char *path = strstr(answer, setting);
  if (!path || strchr(name, '/')) return name;
  path += strlen(setting);
  const char *found =
      path_search(arena, text_split(arena, text_copy(arena, path, strcspn(path, "\n")), ':'), name);
  return found ? found : name;
}

static const char *answer_of_nvcc(struct context *context, const struct link_line *line,
                                  string_list command) {
  struct arena *arena = context->arena;
  PUSH(arena, command, "input.o");
  if (!line->is_wrapper) return answer_to(context, command, "--dryrun", marker);
  string_list question = {0};
  LIST_ADD(arena, question, "env", nvcc_flags_setting(arena, "NVCC_APPEND_FLAGS", "--dryrun"));
  list_append(arena, &question, line->launcher);
  list_append(arena, &question, command);
  return answer_to(context, question, marker, NULL);
}

static const struct driver_plan *plan_of_nvcc(struct context *context, const char *answer,
                                              bool is_device_link) {
  struct arena *arena = context->arena;
  const string_list link = marked_command(arena, answer, "#$ ");
  if (is_device_link || !link.count) return read_plan(arena, (string_list){0}, link);
  string_list host = {0};
  PUSH(arena, host, program_of_nvcc(arena, answer, link.items[0]));
  for (size_t i = 1; i < link.count; i++)
    if (!text_ends(link.items[i], ".o") || text_equal(link.items[i - 1], "-Xlinker"))
      PUSH(arena, host, link.items[i]);
  return driver_plan_of_command(context, host);
}

const struct driver_plan *driver_plan_of_line(struct context *context, const struct link_line *line,
                                              bool is_device_link) {
  /* Objects make a line long, and add no folders. */
  bool *skipped = arena_alloc(context->arena, line->words.count + 1);
  EACH (input, line->inputs)
    if (line->words.items[input->words.first] == input->name && link_line_names_binary(input->name))
      skipped[input->words.first] = !input->is_library_name;
  /* A script around the compiler may do something with the output. */
  for (size_t i = 1; i < line->words.count; i++)
    if (line->words.items[i] == line->output) skipped[i - 1] = skipped[i] = true;
  string_list command = {0};
  for (size_t i = 0; i < line->words.count; i++)
    if (!skipped[i] || text_equal(line->words.items[i - 1], "-Xlinker"))
      PUSH(context->arena, command, line->words.items[i]);
  return line->is_nvcc
             ? plan_of_nvcc(context, answer_of_nvcc(context, line, command), is_device_link)
             : driver_plan_of_command(context, command);
}

string_list driver_plan_linker_folders(struct context *context, const struct driver_plan *plan) {
  struct arena *arena = context->arena;
  struct linker_script script = {0};
  if (!plan->question.count) return script.folders;
  const char *named = answer_to(context, plan->question, "-print-prog-name=ld", NULL);
  string_list linker = {0};
  PUSH(arena, linker, text_copy(arena, named, strcspn(named, "\n")));
  const char *text = strstr(answer_to(context, linker, "--verbose", NULL), "SEARCH_DIR");
  if (text) linker_script_read(arena, bytes_of_text(text), &script);
  return script.folders;
}
