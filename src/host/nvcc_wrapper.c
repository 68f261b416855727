/* A wrapper sorts its words by kind, gives those that it does not know to the host compiler, and
 * finds nvcc in a way of its own. So rdclink adds no words to its command. It speaks to the nvcc
 * behind it through NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS, which every wrapper lets through. */
#include "host/nvcc_wrapper.h"

#include <string.h>

#include "base/file.h"
#include "base/job.h"
#include "base/path.h"
#include "format/nvcc_options.h"
#include "host/link_line.h"

string_list launcher_take(string_list *command) {
  for (size_t i = 0; i < command->count; i++) {
    if (!text_equal(command->items[i], COMMAND_MARK)) continue;
    const string_list launcher = {command->items, i, 0};
    *command = (string_list){command->items + i + 1, command->count - i - 1, 0};
    return launcher;
  }
  return (string_list){0};
}

const char *nvcc_flags_setting(struct arena *arena, const char *variable, const char *flags) {
  return text_format(arena, "%s=%s %s", variable, setting(variable) ? setting(variable) : "",
                     flags);
}

static bool chooses_device_code(const struct nvcc_option *option) {
  switch (option ? option->meaning : NVCC_NOTHING) {
  case NVCC_ARCH:
  case NVCC_CODE:
  case NVCC_GENCODE:
  case NVCC_RDC:
  case NVCC_HOST_COMPILER: return true;
  default: return false;
  }
}

static bool has_script_about_nvcc(struct arena *arena, string_list programs) {
  EACH (word, programs) {
    const char *program = path_find_program(arena, *word);
    struct bytes text;
    if (program && !file_map(arena, program, &text) && bytes_start(text, "#!") &&
        bytes_contain(text, "nvcc"))
      return true;
  }
  return false;
}

/* The question has no files, so any other compiler only complains, and a cache stands aside. It
 * keeps the macros, by which a launcher may decide. */
const char *nvcc_behind(struct context *context, string_list launcher, string_list command) {
  struct arena *arena = context->arena;
  const size_t end = link_line_driver_end(arena, command);
  struct job job = {.command = list_copy(arena, launcher)};
  list_append(arena, &job.command, (string_list){command.items, end, 0});
  bool is_worth_asking = has_script_about_nvcc(arena, job.command);
  for (size_t i = end; i < command.count; i++) {
    const char *word = command.items[i], *value;
    const bool is_for_nvcc = chooses_device_code(nvcc_option_find(word, &value));
    if (!is_for_nvcc && !text_starts(word, "-D")) continue;
    is_worth_asking |= is_for_nvcc;
    PUSH(arena, job.command, word);
    const bool value_follows = is_for_nvcc ? !value : text_equal(word, "-D");
    if (value_follows && i + 1 < command.count) PUSH(arena, job.command, command.items[++i]);
  }
  if (!is_worth_asking || !path_find_program(arena, job.command.items[0])) return NULL;
  PUSH(arena, job.settings, nvcc_flags_setting(arena, "NVCC_APPEND_FLAGS", "--dryrun input.o"));
  static const char mark[] = "#$ _HERE_=";
  const char *here = job_run(context, &job) ? strstr(buffer_text(&job.output), mark) : NULL;
  if (!here) return NULL;
  here += strlen(mark);
  return path_join(arena, text_copy(arena, here, strcspn(here, "\n")), "nvcc");
}
