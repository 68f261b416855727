#include "toolkit/compiler.h"

#include <glob.h>
#include <string.h>

#include "base/file.h"
#include "base/job.h"
#include "base/path.h"
#include "format/elf_file.h"
#include "format/response_file.h"

int compiler_run(struct context *context, string_list command) {
  if (context->verbose) command_print(context, command);
  if (context->dry_run) return EXIT_OK;
  struct job job = {.command = command, .inherit_output = true};
  return job_run(context, &job) || job.status ? job.status : EXIT_FAILED;
}

bool compiler_step(struct context *context, string_list command, const char *purpose) {
  if (context->verbose) command_print(context, command);
  struct job job = {.command = command};
  if (!job_run(context, &job)) return false;
  if (job.status)
    diag_error(context, "%s: %s %s", purpose, command.items[0], job_ending(context->arena, &job));
  EACH (line, text_split(context->arena, buffer_text(&job.output), '\n'))
    if (**line) diag_detail(context, "%s", *line);
  return !job.status;
}

problem compiler_words(struct arena *arena, const char *value, string_list *command) {
  if (!path_is_program(value)) return response_split(arena, bytes_of_text(value), command);
  PUSH(arena, *command, value);
  return NULL;
}

string_list compiler_command(struct arena *arena, string_list given, uint16_t machine) {
  string_list command = list_copy(arena, given);
  if (!command.count)
    PUSH(arena, command,
         machine == machine_native()
             ? "gcc"
             : text_format(arena, "%s-linux-gnu-gcc", machine_name(machine)));
  return command;
}

string_list system_library_folders(struct arena *arena, uint16_t machine, const char *sysroot) {
  static const char *const prefixes[] = {"/usr/local", "/usr", ""};
  const char *triplet = text_format(arena, "%s-linux-gnu", machine_name(machine));
  string_list folders = {0};
  for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
    const char *prefix = text_format(arena, "%s%s", sysroot ? sysroot : "", prefixes[i]);
    LIST_ADD(arena, folders, text_format(arena, "%s/lib/%s", prefix, triplet),
             text_format(arena, "%s/lib64", prefix), text_format(arena, "%s/lib", prefix),
             text_format(arena, "%s/%s/lib", prefix, triplet));
  }
  return folders;
}

string_list environment_folders(struct arena *arena, const char *variable) {
  return setting(variable) ? text_split(arena, setting(variable), ':') : (string_list){0};
}

string_list loader_folders(struct arena *arena, const char *sysroot) {
  if (!sysroot) sysroot = "";
  glob_t files = {0};
  glob(text_format(arena, "%s/etc/ld.so.conf.d/*.conf", sysroot), 0, NULL, &files);
  glob(text_format(arena, "%s/etc/ld.so.conf", sysroot), GLOB_APPEND, NULL, &files);
  string_list folders = {0};
  for (size_t i = 0; i < files.gl_pathc; i++) {
    EACH (line, text_split(arena, file_first_page(arena, files.gl_pathv[i]), '\n'))
      if (**line == '/')
        PUSH(arena, folders,
             text_format(arena, "%s%.*s", sysroot, (int)strcspn(*line, "#\r"), *line));
  }
  globfree(&files);
  return folders;
}

/* Not every system's loader searches /usr/local. */
const char *run_path_for(struct arena *arena, const char *library, uint16_t machine,
                         const char *sysroot, string_list run_path) {
  const char *folder = path_folder(arena, path_absolute(arena, library));
  const string_list system = system_library_folders(arena, machine, sysroot);
  EACH (each, run_path)
    if (path_is_same(*each, folder)) return NULL;
  EACH (each, system)
    if (!strstr(*each, "/usr/local/") && path_is_same(*each, folder)) return NULL;
  return folder;
}
