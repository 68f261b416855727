#include "report/package.h"

#include <fts.h>
#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/path.h"
#include "inputs/library.h"
#include "toolkit/compiler.h"

static bool is_folder(const char *path) {
  struct stat status;
  return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool package_is(const char *path) {
  struct arena brief = {0};
  struct bytes contents;
  const bool is_zip = !file_map(&brief, path, &contents) && bytes_start(contents, "PK\3\4");
  arena_free(&brief);
  return is_zip || is_folder(path);
}

/* Whoever has a wheel has Python. */
const char *package_open(struct context *context, const char *path) {
  struct arena *arena = context->arena;
  if (is_folder(path)) return path;
  const char *folder = scratch_path(context, path_name(path));
  string_list command = {0};
  static const char unpack[] = "import sys, zipfile; sys.tracebacklimit = 0; "
                               "zipfile.ZipFile(sys.argv[1]).extractall(sys.argv[2])";
  LIST_ADD(arena, command, "python3", "-I", "-c", unpack, path, folder);
  return folder && compiler_step(context, command, text_format(arena, "cannot unpack %s", path))
             ? folder
             : NULL;
}

static int compare_entries(const FTSENT **left, const FTSENT **right) {
  return strcmp((*left)->fts_name, (*right)->fts_name);
}

static string_list files_under(struct arena *arena, const char *folder) {
  string_list files = {0};
  char *roots[] = {text_copy(arena, folder, strlen(folder)), NULL};
  FTS *tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_entries);
  for (const FTSENT *entry; tree && (entry = fts_read(tree));)
    if (entry->fts_info == FTS_F)
      PUSH(arena, files, text_copy(arena, entry->fts_path, entry->fts_pathlen));
  if (tree) fts_close(tree);
  return files;
}

process_list package_processes(struct context *context, const char *folder) {
  struct arena *arena = context->arena;
  const string_list files = files_under(arena, folder);
  process_list processes = {0};
  string_list libraries = {0}, names = {0}, roots = {0};
  struct map needed = {0};
  FOR_EACH (path, files) {
    struct bytes contents;
    struct elf_file file;
    struct elf_dynamic dynamic;
    if (file_map(arena, *path, &contents) || !elf_file_is_64_bit(contents)) continue;
    problem failure = elf_file_open(arena, contents, &file);
    if (!failure) failure = elf_file_dynamic(arena, &file, &dynamic);
    if (failure) diag_error(context, "%s: %s", *path, failure);
    if (failure || !machine_name(file.header.e_machine) ||
        (file.header.e_type != ET_DYN && file.header.e_type != ET_EXEC))
      continue;
    FOR_EACH (name, dynamic.needed) map_add(arena, &needed, path_name(*name), *path);
    if (dynamic.is_program) {
      PUSH(arena, processes, (string_list){path, 1, 0});
      continue;
    }
    PUSH(arena, libraries, *path);
    PUSH(arena, names, dynamic.soname ? dynamic.soname : path_name(*path));
  }
  for (size_t i = 0; i < libraries.count; i++)
    if (!map_get(&needed, names.items[i])) PUSH(arena, roots, libraries.items[i]);
  if (roots.count) PUSH(arena, processes, roots);
  if (!processes.count && !context->errors)
    diag_error(context, "%s holds no program or shared library", folder);
  return processes;
}
