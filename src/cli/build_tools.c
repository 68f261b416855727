#include "cli/build_tools.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "base/job.h"
#include "base/path.h"
#include "host/run_environment.h"
#include "host/shims.h"
#include "toolkit/compiler.h"

/* A folder that is set up again takes its native files from its own record, unless given any. */
static bool sets_up_afresh(string_list command) {
  return command.count > 1 && text_equal(command.items[1], "setup") &&
         !list_has(command, "--wipe") && !list_has(command, "--reconfigure");
}

/* Meson takes nvcc from no variable, and records the bare word, which means the shim only under
 * run. A native file gives it the shim's path. Those of the user come later, and so prevail. */
static int run_meson(struct context *context, const char *shims, string_list command) {
  struct arena *arena = context->arena;
  const char *nvcc = path_join(arena, shims, "nvcc"), *found = path_find_program(arena, "nvcc");
  if (!sets_up_afresh(command) || !found || !path_is_same(found, nvcc))
    return command_exec(context, command);
  const char *file = path_join(arena, shims, ".meson.ini");
  const char *text = text_format(arena, "[binaries]\ncuda = '''%s'''\n", nvcc);
  /* Meson sets its folders up again when the file is newer. */
  if (!path_is_file(file) && !file_write(context, file, one_piece(arena, bytes_of_text(text))))
    return EXIT_FAILED;
  string_list longer = {0};
  LIST_ADD(arena, longer, command.items[0], "setup", "--native-file", file);
  list_append(arena, &longer, (string_list){command.items + 2, command.count - 2, 0});
  return command_exec(context, longer);
}

/* Whether the project passes the environment on shows only in whether a shim runs. */
static int run_watched(struct context *context, const char *shims, string_list command,
                       const char *cure) {
  if (!shims_watch(context, shims)) return EXIT_FAILED;
  interrupt_install();
  const int status = compiler_run(context, command);
  if (shims_have_run(context->arena, shims) || interrupt_signal()) return status;
  diag_warning(context,
               "%s ran no compiler through rdclink, so any device link that it made lacks "
               "the shared libraries",
               path_name(command.items[0]));
  diag_detail(context, "it gives its commands an environment of its own");
  diag_hint(context, "%s", cure);
  return status;
}

int build_tool_run(struct context *context, string_list command) {
  const char *name = path_name(command.items[0]), *shims = setting(SHIMS_VARIABLE);
  const char *program = path_find_program(context->arena, command.items[0]);
  /* A shim comes back here with the real tool. */
  if (!shims || !program || shim_command(context->arena, program).count)
    return command_exec(context, command);
  if (text_equal(name, "meson")) return run_meson(context, shims, command);
  if (text_equal(name, "scons"))
    return run_watched(context, shims, command,
                       "in SConstruct, write Environment(ENV=os.environ), or name rdclink-c++ and "
                       "rdclink-nvcc as the compilers");
  return command_exec(context, command);
}
