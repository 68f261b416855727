/* The CMake package must know some things before any link runs. It asks here, so that it decides
 * nothing a second time. This command is between the two, and no part of the manual.
 *
 *   ask code FILE                   "shared" or "static", if it brings RDC to a link
 *   ask flags NVCC                  what to compile RDC with; SEED stands for the seed
 *   ask lto-flags NVCC FLAG...      what adds LTO IR to a compile of RDC with these flags
 *   ask run-path NVCC FOLDER...     what a run path needs, for the loader to find libcudart.so */
#include <stdio.h>

#include "base/path.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "host/nvcc_compile.h"
#include "inputs/traits.h"
#include "toolkit/compiler.h"
#include "toolkit/toolkit.h"

static const char *cudart_run_path(struct context *context, const char *nvcc, string_list folders) {
  struct arena *arena = context->arena;
  const struct toolkit *toolkit = toolkit_find(context, *nvcc ? nvcc : NULL, false);
  if (toolkit)
    list_append(arena, &folders, toolkit_library_folders(arena, toolkit, machine_native(), NULL));
  const char *cudart = path_search(arena, folders, "libcudart.so");
  return cudart ? run_path_for(arena, cudart, machine_native(), NULL, (string_list){0}) : NULL;
}

static const char *lto_flags(struct context *context, string_list command) {
  struct device_options device = {.relocatable_code = true};
  struct link_line line;
  if (nvcc_command_read(context->arena, command, &device, &line)) return NULL;
  return text_join(context->arena, nvcc_lto_flags(context, command.items[0], &device), ";");
}

int command_ask(struct context *context, string_list arguments) {
  if (arguments.count < 2) return usage_error(context, "ask needs a question and its subject");
  const char *question = arguments.items[0], *subject = arguments.items[1], *answer;
  if (text_equal(question, "code"))
    answer = inputs_kind_of_code(context, (string_list){&subject, 1, 0});
  else if (text_equal(question, "flags"))
    answer = text_join(context->arena, toolkit_rdc_flags(context, subject, "SEED"), ";");
  else if (text_equal(question, "lto-flags"))
    answer = lto_flags(context, (string_list){arguments.items + 1, arguments.count - 1, 0});
  else if (text_equal(question, "run-path"))
    answer = cudart_run_path(context, subject,
                             (string_list){arguments.items + 2, arguments.count - 2, 0});
  else
    return usage_error(context, "unknown question %s", question);
  fputs(answer ? answer : "", stdout);
  return EXIT_OK;
}
