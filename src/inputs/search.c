#include "inputs/search.h"

#include "base/file.h"
#include "base/path.h"
#include "toolkit/compiler.h"

string_list search_folders(struct arena *arena, const struct link_line *line, uint16_t machine) {
  string_list folders = {0};
  FOR_EACH (folder, line->library_folders) {
    const char *under_sysroot = text_after(*folder, "=");
    if (!under_sysroot) under_sysroot = text_after(*folder, "$SYSROOT");
    PUSH(arena, folders,
         under_sysroot
             ? text_format(arena, "%s%s", line->sysroot ? line->sysroot : "", under_sysroot)
             : *folder);
  }
  list_append(arena, &folders, environment_folders(arena, "LIBRARY_PATH"));
  list_append(arena, &folders, system_library_folders(arena, machine, line->sysroot));
  return folders;
}

static bool is_for_another_machine(const char *path, uint16_t machine) {
  struct arena brief = {0};
  struct bytes contents;
  Elf64_Ehdr header;
  const bool other = machine != EM_NONE && !file_map(&brief, path, &contents) &&
                     elf_file_is(contents) && bytes_read(contents, 0, &header, sizeof header) &&
                     header.e_machine != machine;
  arena_free(&brief);
  return other;
}

const char *search_library(struct arena *arena, string_list folders, const char *name,
                           bool static_only, uint16_t machine) {
  string_list files = {0};
  if (*name == ':') PUSH(arena, files, name + 1);
  if (*name != ':' && !static_only) PUSH(arena, files, text_format(arena, "lib%s.so", name));
  if (*name != ':') PUSH(arena, files, text_format(arena, "lib%s.a", name));
  FOR_EACH (folder, folders) {
    FOR_EACH (file, files) {
      const char *path = path_join(arena, *folder, *file);
      if (path_is_file(path) && !is_for_another_machine(path, machine)) return path;
    }
  }
  return NULL;
}

struct library_search search_for_dependencies(struct arena *arena, const struct request *request,
                                              string_list folders, library_list named) {
  const struct link_line *line = &request->line;
  struct library_search search = {0};
  list_append(arena, &search.first, line->rpath_links);
  FOR_EACH (rpath, line->rpaths) {
    const char *rest = request->binary ? after_origin(*rpath) : NULL;
    if (**rpath)
      PUSH(arena, search.first,
           rest ? text_format(arena, "%s%s", path_folder(arena, request->binary), rest) : *rpath);
  }
  list_append(arena, &search.first, link_line_inherited_run_path(arena, line));
  list_append(arena, &search.first, environment_folders(arena, "LD_LIBRARY_PATH"));
  list_append(arena, &search.last, folders);
  list_append(arena, &search.last, loader_folders(arena, line->sysroot));
  FOR_EACH (library, named)
    list_add_once(arena, &search.last, path_folder(arena, (*library)->path));
  return search;
}
