#include "host/run_environment.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "host/link_line.h"
#include "host/shims.h"
#include "toolkit/compiler.h"

static const struct compiler_variable {
  const char *name;
  const char *usual; /* what it means when unset; NULL leaves it unset */
  bool from_toolkit; /* whose variables come before PATH */
} variables[] = {
    {"CC", "cc", false},
    {"CXX", "c++", false},
    {"FC", NULL, false},
    {"CUDACXX", "nvcc", false},
    {"CUDAHOSTCXX", NULL, false},
    {"NVCC", NULL, false},
    {"PYTORCH_NVCC", "nvcc", true},
};

static void set_or_unset(const char *variable, const char *value) {
  if (value)
    setenv(variable, value, 1);
  else
    unsetenv(variable);
}

static const char *saved_name(struct arena *arena, const char *variable) {
  return text_format(arena, "RDCLINK_SAVED_%s", variable);
}

static const char *given_name(struct arena *arena, const char *variable) {
  return text_format(arena, "RDCLINK_GIVEN_%s", variable);
}

static void replace(struct arena *arena, const char *variable, const char *value) {
  set_or_unset(saved_name(arena, variable), setting(variable));
  setenv(given_name(arena, variable), value, 1);
  setenv(variable, value, 1);
}

/* The build may have given the variable another value since. */
static void restore(struct arena *arena, const char *variable) {
  const char *value = setting(variable), *given = setting(given_name(arena, variable));
  if (value && given && text_equal(value, given))
    set_or_unset(variable, setting(saved_name(arena, variable)));
  unsetenv(saved_name(arena, variable));
  unsetenv(given_name(arena, variable));
}

void run_environment_leave(struct arena *arena) {
  const char *folder = setting(SHIMS_VARIABLE);
  if (!folder) return;
  string_list kept = {0};
  EACH (each, environment_folders(arena, "PATH"))
    if (!text_equal(*each, folder)) PUSH(arena, kept, *each);
  set_or_unset("PATH", kept.count ? text_join(arena, kept, ":") : NULL);
  for (size_t i = 0; i < COUNT_OF(variables); i++) restore(arena, variables[i].name);
  restore(arena, "CMAKE_TOOLCHAIN_FILE");
  unsetenv(SHIMS_VARIABLE);
}

static const char *usual_compiler(struct arena *arena, const struct compiler_variable *variable) {
  if (!variable->usual) return NULL;
  const char *found = path_find_program(arena, variable->usual);
  if (!variable->from_toolkit) return found;
  const char *home = setting("CUDA_HOME") ? setting("CUDA_HOME") : setting("CUDA_PATH");
  if (found && !home) return found;
  return path_find_program(arena, path_join(arena, home ? home : "/usr/local/cuda", "bin/nvcc"));
}

/* The command is empty where there is no such compiler, which the build then finds out itself. */
static problem chosen_command(struct arena *arena, const struct compiler_variable *variable,
                              string_list *command) {
  const char *value = setting(variable->name);
  if (!value) value = usual_compiler(arena, variable);
  if (!value) return NULL;
  problem failure = compiler_words(arena, value, command);
  if (failure || !command->count) return failure;
  const char *program = path_find_program(arena, command->items[0]);
  if (program) command->items[0] = *program == '/' ? program : path_absolute(arena, program);
  return NULL;
}

/* Builds choose their flags by the compiler's name, so a shim keeps it. Where CXX is unset, make
 * says g++ and the others c++. The first tells more, if the two are one program. */
static const char *name_of(struct arena *arena, const struct compiler_variable *variable,
                           string_list command) {
  const char *compiler = command.items[link_line_driver_end(arena, command) - 1];
  const char *gnu = setting(variable->name) ? NULL : path_find_program(arena, "g++");
  return gnu && path_is_same(gnu, compiler) ? "g++" : path_name(compiler);
}

bool run_environment_enter(struct context *context, const char *toolchain) {
  struct arena *arena = context->arena;
  run_environment_leave(arena);
  unsetenv(INSIDE_VARIABLE);
  const char *home = shims_home(context);
  if (!home) return false;
  shim_list shims = shims_of_path(arena);
  const char *values[COUNT_OF(variables)] = {0};
  for (size_t i = 0; i < COUNT_OF(variables); i++) {
    struct shim shim = {.folder = variables[i].name};
    problem failure = chosen_command(arena, &variables[i], &shim.command);
    if (failure) return diag_error(context, "%s: %s", variables[i].name, failure);
    if (!shim.command.count) continue;
    shim.name = name_of(arena, &variables[i], shim.command);
    values[i] = path_join(arena, shim.folder, shim.name);
    /* Builds hand these variables to a shell unquoted, so PATH must lead to an odd folder. */
    if (strpbrk(home, " \t\n`#*?[{\"'\\$&;()<>|")) {
      values[i] = shim.name = text_format(arena, "%s-rdclink-%s", shim.name, shim.folder);
      shim.folder = "bin";
    }
    PUSH(arena, shims, shim);
  }
  const char *root = shims_write(context, home, shims);
  if (!root) return false;
  for (size_t i = 0; i < COUNT_OF(variables); i++)
    if (values[i])
      replace(arena, variables[i].name,
              strchr(values[i], '/') ? path_join(arena, root, values[i]) : values[i]);
  replace(arena, "CMAKE_TOOLCHAIN_FILE", toolchain);
  const char *path = setting("PATH"), *folder = path_join(arena, root, "bin");
  setenv("PATH", text_format(arena, "%s:%s", folder, path ? path : "/usr/bin:/bin"), 1);
  setenv(SHIMS_VARIABLE, folder, 1);
  return true;
}
