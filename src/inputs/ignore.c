#include "inputs/ignore.h"

#include <string.h>

#include "base/path.h"
#include "format/table.h"

static bool names_file(struct arena *arena, const char *name, const char *file) {
  const char *unversioned = table_name_of(arena, file);
  return text_equal(name, file) || text_equal(name, unversioned) ||
         text_equal(unversioned, text_format(arena, "lib%s.so", name)) ||
         text_equal(file, text_format(arena, "lib%s.a", name));
}

bool is_ignored(struct arena *arena, string_list ignored, const char *path, const char *soname) {
  EACH (name, ignored)
    if (strchr(*name, '/') ? path_is_same(*name, path)
                           : names_file(arena, *name, path_name(path)) ||
                                 (soname && names_file(arena, *name, soname)))
      return true;
  return false;
}
