#include "host/run_environment.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "host/shims.h"
#include "toolkit/compiler.h"

static const struct compiler_variable {
  const char *name, *shim;
  const char *usual; /* what it means when unset; NULL leaves it unset */
  bool from_toolkit; /* whose variables come before PATH */
} variables[] = {
    {"CC", "rdclink-cc", "cc", false},
    {"CXX", "rdclink-c++", "c++", false},
    {"FC", "rdclink-fc", NULL, false},
    {"CUDACXX", "rdclink-nvcc", "nvcc", false},
    {"CUDAHOSTCXX", "rdclink-cuda-host-c++", NULL, false},
    {"NVCC", "rdclink-nvcc-make", NULL, false},
    {"PYTORCH_NVCC", "rdclink-nvcc-pytorch", "nvcc", true},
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

static void replace(struct arena *arena, const char *variable, const char *value) {
  set_or_unset(saved_name(arena, variable), setting(variable));
  setenv(variable, value, 1);
}

/* The build may have given the variable another value since. */
static void restore(struct arena *arena, const char *variable, const char *own_name) {
  const char *value = setting(variable);
  if (value && text_equal(path_name(value), own_name))
    set_or_unset(variable, setting(saved_name(arena, variable)));
  unsetenv(saved_name(arena, variable));
}

void run_environment_leave(struct arena *arena) {
  const char *folder = setting("RDCLINK_SHIMS");
  if (!folder) return;
  string_list kept = {0};
  EACH (each, environment_folders(arena, "PATH"))
    if (!text_equal(*each, folder)) PUSH(arena, kept, *each);
  set_or_unset("PATH", kept.count ? text_join(arena, kept, ":") : NULL);
  for (size_t i = 0; i < COUNT_OF(variables); i++)
    restore(arena, variables[i].name, variables[i].shim);
  restore(arena, "CMAKE_TOOLCHAIN_FILE", "RdcLinkToolchain.cmake");
  unsetenv("RDCLINK_SHIMS");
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

bool run_environment_enter(struct context *context, const char *toolchain) {
  struct arena *arena = context->arena;
  run_environment_leave(arena);
  unsetenv(INSIDE_VARIABLE);
  shim_list shims = shims_of_path(arena);
  ARRAY(const struct compiler_variable *) replaced = {0};
  for (size_t i = 0; i < COUNT_OF(variables); i++) {
    struct shim shim = {.name = variables[i].shim};
    problem failure = chosen_command(arena, &variables[i], &shim.command);
    if (failure) return diag_error(context, "%s: %s", variables[i].name, failure);
    if (!shim.command.count) continue;
    PUSH(arena, shims, shim);
    PUSH(arena, replaced, &variables[i]);
  }
  const char *folder = shims_write(context, shims);
  if (!folder) return false;
  /* Builds hand these variables to a shell unquoted. */
  const bool plain = !strpbrk(folder, " \t\"'\\$&;()<>|");
  EACH (each, replaced)
    replace(arena, (*each)->name, plain ? path_join(arena, folder, (*each)->shim) : (*each)->shim);
  replace(arena, "CMAKE_TOOLCHAIN_FILE", toolchain);
  const char *path = setting("PATH");
  setenv("PATH", text_format(arena, "%s:%s", folder, path ? path : "/usr/bin:/bin"), 1);
  setenv("RDCLINK_SHIMS", folder, 1);
  return true;
}
