#include "report/package.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <locale.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "format/module.h"
#include "inputs/library.h"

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

/* A name such as ../../x would leave the folder. */
static problem unpack_file(struct arena *arena, struct archive *wheel, const char *name,
                           const char *folder) {
  if (!name || *name == '/' || list_has(text_split(arena, name, '/'), ".."))
    return "a file in it has a name that is not allowed";
  const char *path = path_join(arena, folder, name);
  path_make_folder(arena, path_folder(arena, path));
  const int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  if (file < 0) return text_format(arena, "%s: %s", name, strerror(errno));
  const bool written = archive_read_data_into_fd(wheel, file) == ARCHIVE_OK;
  close(file);
  return written ? NULL : text_format(arena, "%s: %s", name, archive_error_string(wheel));
}

const char *package_open(struct context *context, const char *path) {
  if (is_folder(path)) return path;
  const char *folder = scratch_path(context, path_name(path));
  if (!folder) return NULL;
  /* libarchive gives names in the locale's encoding, and those of a wheel are UTF-8. */
  setlocale(LC_CTYPE, "C.UTF-8");
  struct archive *wheel = archive_read_new();
  struct archive_entry *entry;
  problem failure = NULL;
  archive_read_support_format_zip_seekable(wheel);
  int status = archive_read_open_filename(wheel, path, 1 << 16);
  while (!failure && !status && !(status = archive_read_next_header(wheel, &entry)))
    if (archive_entry_filetype(entry) == AE_IFREG)
      failure = unpack_file(context->arena, wheel, archive_entry_pathname(entry), folder);
  if (!failure && status != ARCHIVE_EOF) failure = archive_error_string(wheel);
  const bool unpacked = !failure && status == ARCHIVE_EOF;
  if (!unpacked) diag_error(context, "cannot unpack %s: %s", path, failure ? failure : "damaged");
  archive_read_free(wheel);
  setlocale(LC_CTYPE, "C");
  return unpacked ? folder : NULL;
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

/* A "final" library holds a device link for others, and no function that anyone could open it for.
 * Each program picks one, so they never meet. */
static bool is_only_a_device_link(struct arena *arena, const struct elf_file *file) {
  bool registers = false;
  EACH (symbol, elf_file_host_symbols(arena, file)) {
    if (!elf_symbol_is_offered(symbol) || symbol->type != STT_FUNC) continue;
    if (text_starts(symbol->name, REGISTER_PREFIX))
      registers = true;
    else if (symbol->bind == STB_GLOBAL && !text_among(symbol->name, "_init _fini"))
      return false;
  }
  return registers;
}

process_list package_processes(struct context *context, const char *folder) {
  struct arena *arena = context->arena;
  process_list processes = {0};
  string_list libraries = {0}, names = {0}, roots = {0};
  struct map needed = {0}, finals = {0};
  EACH (path, files_under(arena, folder)) {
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
    EACH (name, dynamic.needed) map_add(arena, &needed, path_name(*name), *path);
    if (dynamic.is_program) {
      PUSH(arena, processes, (string_list){path, 1, 0});
      continue;
    }
    if (is_only_a_device_link(arena, &file)) map_add(arena, &finals, *path, *path);
    PUSH(arena, libraries, *path);
    PUSH(arena, names, dynamic.soname ? dynamic.soname : path_name(*path));
  }
  const bool has_programs = processes.count;
  for (size_t i = 0; i < libraries.count; i++) {
    if (map_get(&needed, names.items[i])) continue;
    if (!map_get(&finals, libraries.items[i]))
      PUSH(arena, roots, libraries.items[i]);
    else if (!has_programs)
      PUSH(arena, processes, (string_list){&libraries.items[i], 1, 0});
  }
  if (roots.count) PUSH(arena, processes, roots);
  if (!processes.count && !context->errors)
    diag_error(context, "%s holds no program or shared library", folder);
  return processes;
}
