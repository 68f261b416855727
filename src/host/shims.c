#include "host/shims.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/path.h"
#include "format/response_file.h"
#include "host/run_environment.h"
#include "toolkit/compiler.h"

static const char compilers[] = "@(cc|c++|nvcc|mpicc|mpicxx|mpic++|mpifort|mpif90|"
                                "?(*-)@(gcc|g++|clang|clang++|gfortran)?(-+([0-9.])))";

static string_list names_in(struct arena *arena, const char *folder, const char *pattern) {
  string_list names = {0};
  DIR *entries = opendir(folder);
  if (!entries) return names;
  for (const struct dirent *entry; (entry = readdir(entries));)
    if (fnmatch(pattern, entry->d_name, FNM_EXTMATCH | FNM_PERIOD) == 0)
      PUSH(arena, names, text_copy(arena, entry->d_name, strlen(entry->d_name)));
  closedir(entries);
  return names;
}

static int compare_names(const void *a, const void *b) {
  return strcmp(((const struct shim *)a)->name, ((const struct shim *)b)->name);
}

shim_list shims_of_path(struct arena *arena) {
  shim_list shims = {0};
  struct map seen = {0};
  EACH (folder, environment_folders(arena, "PATH"))
    EACH (name, names_in(arena, *folder, compilers)) {
      const char *program = path_join(arena, *folder, *name);
      if (!path_is_program(program) || !map_add(arena, &seen, *name, NULL)) continue;
      struct shim shim = {.name = *name};
      PUSH(arena, shim.command, *program == '/' ? program : path_absolute(arena, program));
      PUSH(arena, shims, shim);
    }
  SORT(shims, compare_names);
  return shims;
}

static const char *command_file(struct arena *arena, const char *shim) {
  return text_format(arena, "%s/.%s.command", path_folder(arena, shim), path_name(shim));
}

string_list shim_command(struct arena *arena, const char *path) {
  string_list command = {0};
  struct bytes text;
  if (file_map(arena, command_file(arena, path), &text) || response_split(arena, text, &command))
    return (string_list){0};
  return command;
}

/* A build folder that recorded a shim goes on with the options that run had. */
static const char *const remembered[] = {LTO_VARIABLE, NO_IMAGE_VARIABLE};

static const char *option_file(struct arena *arena, const char *folder, const char *variable) {
  return text_format(arena, "%s/.%s", folder, variable);
}

void shim_recall_options(struct arena *arena, const char *path) {
  for (size_t i = 0; i < COUNT_OF(remembered); i++)
    if (path_is_file(option_file(arena, path_folder(arena, path), remembered[i])))
      setenv(remembered[i], "1", 1);
}

/* Another run may be making the same links. */
static bool make_link(struct context *context, const char *target, const char *path) {
  return symlink(target, path) == 0 || errno == EEXIST ||
         diag_error(context, "cannot write %s: %s", path, strerror(errno));
}

static bool link_entries(struct context *context, const char *from, const char *to,
                         const char *pattern) {
  struct arena *arena = context->arena;
  EACH (name, names_in(arena, from, pattern))
    if (!make_link(context, path_join(arena, from, *name), path_join(arena, to, *name)))
      return false;
  return true;
}

/* PyTorch and many Makefiles take the folder above that of `which nvcc` for the toolkit. */
static bool mirror_toolkit(struct context *context, const char *nvcc, const char *folder) {
  struct arena *arena = context->arena;
  const char *programs = path_folder(arena, nvcc);
  return link_entries(context, path_folder(arena, programs), path_folder(arena, folder),
                      "!(bin)") &&
         link_entries(context, programs, folder,
                      "@(nvlink|fatbinary|ptxas|cuobjdump|nvdisasm|nvprune|bin2c|crt)");
}

static bool write_shim(struct context *context, const char *self, const char *folder,
                       const struct shim *shim) {
  struct arena *arena = context->arena;
  const char *path = path_join(arena, folder, shim->name), *file = command_file(arena, path);
  if (!path_is_file(file) &&
      !file_write(context, file, one_piece(arena, response_join(arena, shim->command))))
    return false;
  return make_link(context, self, path) &&
         (!text_equal(shim->name, "nvcc") ||
          mirror_toolkit(context, shim->command.items[0], folder));
}

static const char *data_folder(struct arena *arena) {
  const char *data = setting("XDG_DATA_HOME"), *home = setting("HOME");
  if (data) return path_absolute(arena, data);
  return home ? path_join(arena, home, ".local/share") : NULL;
}

const char *shims_write(struct context *context, shim_list shims) {
  struct arena *arena = context->arena;
  const char *self = path_real(arena, "/proc/self/exe"), *data = data_folder(arena);
  if (!self || !data) {
    diag_error(context, self ? "run needs HOME or XDG_DATA_HOME" : "run needs /proc");
    return NULL;
  }
  struct rdclink_hash key = hash_bytes(bytes_of_text(self));
  EACH (shim, shims)
    key = hash_chain(hash_chain(key, hash_bytes(bytes_of_text(shim->name))),
                     hash_bytes(response_join(arena, shim->command)));
  string_list options = {0};
  for (size_t i = 0; i < COUNT_OF(remembered); i++)
    if (setting(remembered[i])) PUSH(arena, options, remembered[i]);
  EACH (option, options) key = hash_chain(key, hash_bytes(bytes_of_text(*option)));
  const char *folder = text_format(arena, "%s/rdclink/run/%.16s/bin", data, hash_text(arena, key));
  bool written = path_make_folder(arena, folder) ||
                 diag_error(context, "cannot make %s: %s", folder, strerror(errno));
  EACH (option, options)
    written = written && file_write(context, option_file(arena, folder, *option), (bytes_list){0});
  EACH (shim, shims) written = written && write_shim(context, self, folder, shim);
  if (!written) diag_hint(context, "set XDG_DATA_HOME to a folder that you can write and keep");
  return written ? folder : NULL;
}
