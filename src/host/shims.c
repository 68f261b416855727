#include "host/shims.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/map.h"
#include "base/path.h"
#include "format/response_file.h"
#include "host/run_environment.h"
#include "toolkit/compiler.h"

static const char compilers[] = "@(cc|c++|nvcc|mpicc|mpicxx|mpic++|mpifort|mpif90|meson|scons|"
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
      struct shim shim = {.folder = "bin", .name = *name};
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

static const char unused[] = "unused";

/* An empty file above a folder of shims, which says something by being there. */
static const char *marker_file(struct arena *arena, const char *folder, const char *name) {
  return text_format(arena, "%s/../.%s", folder, name);
}

void shim_enter(struct arena *arena, const char *path) {
  const char *folder = path_folder(arena, path);
  for (size_t i = 0; i < COUNT_OF(remembered); i++)
    if (path_is_file(marker_file(arena, folder, remembered[i]))) setenv(remembered[i], "1", 1);
  unlink(marker_file(arena, folder, unused));
}

bool shims_watch(struct context *context, const char *folder) {
  return file_write(context, marker_file(context->arena, folder, unused), (bytes_list){0});
}

bool shims_have_run(struct arena *arena, const char *folder) {
  return unlink(marker_file(arena, folder, unused)) != 0;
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

/* A compiler cache knows a compiler by its size and time, or by its contents. Those of a shim must
 * therefore change with the compiler that it stands for, and with the options of run. */
static struct rdclink_hash stamp_of(struct arena *arena, const struct shim *shim,
                                    string_list options) {
  struct buffer text = {.arena = arena};
  buffer_format(&text, "%s %s", RDCLINK_VERSION, text_join(arena, options, " "));
  EACH (word, shim->command) {
    const char *program = path_find_program(arena, *word);
    struct stat status = {0};
    if (program) stat(program, &status);
    buffer_format(&text, "\n%s %jd %jd %ld", *word, (intmax_t)status.st_size,
                  (intmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  }
  return hash_bytes(buffer_bytes(&text));
}

/* The kernel reads only a short first line, and no quotes in it. */
static const char *start_of_script(struct arena *arena, const char *self) {
  enum { LONGEST_PATH = 110 };
  if (strlen(self) <= LONGEST_PATH && !strpbrk(self, " \t\n"))
    return text_format(arena, "#!%s " SHIM_WORD, self);
  return text_format(arena, "#!/bin/sh\nexec '%s' " SHIM_WORD " \"$0\" \"$@\"",
                     text_join(arena, text_split(arena, self, '\''), "'\\''"));
}

static bool write_script(struct context *context, const char *self, const char *path,
                         struct rdclink_hash stamp) {
  enum { SECONDS = 1000000000 }; /* so the time is in the past */
  struct arena *arena = context->arena;
  const char *text =
      text_format(arena, "%s\n# %s\n", start_of_script(arena, self), hash_text(arena, stamp));
  struct output *output = file_prepare(context, path, one_piece(arena, bytes_of_text(text)));
  if (!output) return false;
  const struct timespec times[] = {{.tv_nsec = UTIME_NOW},
                                   {.tv_sec = (time_t)(stamp.low % SECONDS)}};
  /* Another run may start the shim as soon as it has its name. */
  const char *temporary = output->temporary;
  return (temporary && chmod(temporary, 0755) == 0 &&
          utimensat(AT_FDCWD, temporary, times, 0) == 0 && rename(temporary, path) == 0) ||
         diag_error(context, "cannot write %s: %s", path, strerror(errno));
}

static bool write_shim(struct context *context, const char *self, const char *root,
                       const struct shim *shim, struct rdclink_hash stamp) {
  struct arena *arena = context->arena;
  const char *folder = path_join(arena, root, shim->folder);
  const char *path = path_join(arena, folder, shim->name);
  if (path_is_file(path)) return true;
  if (!path_make_folder(arena, folder))
    return diag_error(context, "cannot make %s: %s", folder, strerror(errno));
  const bool is_nvcc = text_equal(shim->folder, "bin") && text_equal(shim->name, "nvcc");
  if (is_nvcc && !mirror_toolkit(context, shim->command.items[0], folder)) return false;
  return file_write(context, command_file(arena, path),
                    one_piece(arena, response_join(arena, shim->command))) &&
         write_script(context, self, path, stamp);
}

const char *shims_home(struct context *context) {
  struct arena *arena = context->arena;
  const char *data = setting("XDG_DATA_HOME"), *home = setting("HOME");
  string_list folders = {0};
  if (data) PUSH(arena, folders, path_absolute(arena, data));
  if (home) PUSH(arena, folders, path_join(arena, home, ".local/share"));
  EACH (folder, folders)
    if (!strchr(*folder, ':')) return path_join(arena, *folder, "rdclink/run");
  diag_error(context, "run needs HOME or XDG_DATA_HOME, without a colon, which PATH cannot hold");
  return NULL;
}

const char *shims_write(struct context *context, const char *home, shim_list shims) {
  struct arena *arena = context->arena;
  const char *self = path_real(arena, "/proc/self/exe");
  if (!self) {
    diag_error(context, "run needs /proc");
    return NULL;
  }
  string_list options = {0};
  for (size_t i = 0; i < COUNT_OF(remembered); i++)
    if (setting(remembered[i])) PUSH(arena, options, remembered[i]);
  struct rdclink_hash key = hash_bytes(bytes_of_text(self));
  EACH (shim, shims) {
    key = hash_chain(key, hash_bytes(bytes_of_text(path_join(arena, shim->folder, shim->name))));
    key = hash_chain(key, stamp_of(arena, shim, options));
  }
  const char *root = text_format(arena, "%s/%.16s", home, hash_text(arena, key));
  bool written = path_make_folder(arena, path_join(arena, root, "bin")) ||
                 diag_error(context, "cannot make %s: %s", root, strerror(errno));
  EACH (option, options) {
    const char *file = marker_file(arena, path_join(arena, root, "bin"), *option);
    written = written && (path_is_file(file) || file_write(context, file, (bytes_list){0}));
  }
  EACH (shim, shims)
    written = written && write_shim(context, self, root, shim, stamp_of(arena, shim, options));
  if (!written) diag_hint(context, "set XDG_DATA_HOME to a folder that you can write and keep");
  return written ? root : NULL;
}
