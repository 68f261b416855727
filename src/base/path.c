#include "base/path.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const char *path_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

const char *path_folder(struct arena *arena, const char *path) {
  const char *slash = strrchr(path, '/');
  if (!slash) return ".";
  return slash == path ? "/" : text_copy(arena, path, (size_t)(slash - path));
}

const char *path_join(struct arena *arena, const char *folder, const char *name) {
  if (*name == '/' || !*folder || text_equal(folder, ".")) return name;
  return text_format(arena, "%s%s%s", folder, text_ends(folder, "/") ? "" : "/", name);
}

const char *path_real(struct arena *arena, const char *path) {
  char real[PATH_MAX];
  return realpath(path, real) ? text_copy(arena, real, strlen(real)) : NULL;
}

const char *path_absolute(struct arena *arena, const char *path) {
  const char *folder = path_real(arena, path_folder(arena, path));
  if (folder) return path_join(arena, folder, path_name(path));
  const char *here = path_real(arena, ".");
  return here ? path_join(arena, here, path) : path;
}

const char *path_relative(struct arena *arena, const char *folder, const char *path) {
  folder = text_ends(folder, "/") ? folder : text_format(arena, "%s/", folder);
  size_t shared = 0;
  for (size_t i = 0; folder[i] && folder[i] == path[i]; i++)
    if (folder[i] == '/') shared = i + 1;
  struct buffer way = {.arena = arena};
  for (const char *at = folder + shared; *at; at++)
    if (*at == '/') buffer_format(&way, "../");
  buffer_format(&way, "%s", path + shared);
  return buffer_text(&way);
}

bool path_is_file(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool path_is_program(const char *path) { return path_is_file(path) && access(path, X_OK) == 0; }

const char *path_identity(struct arena *arena, const char *path) {
  struct stat status;
  if (stat(path, &status) != 0) return NULL;
  return text_format(arena, "%jx:%jx", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
}

bool path_is_same(const char *one, const char *other) {
  struct stat a, b;
  return stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

const char *path_search(struct arena *arena, string_list folders, const char *name) {
  EACH (folder, folders) {
    const char *path = path_join(arena, *folder, name);
    if (path_is_file(path)) return path;
  }
  return NULL;
}

const char *path_find_program(struct arena *arena, const char *name) {
  if (strchr(name, '/')) return path_is_program(name) ? name : NULL;
  const char *variable = getenv("PATH");
  EACH (folder, text_split(arena, variable ? variable : "/usr/bin:/bin", ':')) {
    const char *path = text_format(arena, "%s/%s", **folder ? *folder : ".", name);
    if (path_is_program(path)) return path;
  }
  return NULL;
}

bool path_make_folder(struct arena *arena, const char *folder) {
  if (mkdir(folder, 0777) == 0 || errno == EEXIST) return true;
  const char *parent = path_folder(arena, folder);
  return errno == ENOENT && !text_equal(parent, folder) && path_make_folder(arena, parent) &&
         (mkdir(folder, 0777) == 0 || errno == EEXIST);
}
