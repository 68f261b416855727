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

static bool is_same_file(struct arena *arena, const char *one, const char *other) {
  const char *identity = path_identity(arena, one), *others = path_identity(arena, other);
  return identity && others && text_equal(identity, others);
}

bool is_ignored(struct arena *arena, string_list ignored, const char *path, const char *soname) {
  FOR_EACH (name, ignored)
    if (strchr(*name, '/') ? is_same_file(arena, *name, path)
                           : names_file(arena, *name, path_name(path)) ||
                                 (soname && names_file(arena, *name, soname)))
      return true;
  return false;
}
