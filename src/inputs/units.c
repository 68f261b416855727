#include "inputs/units.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/path.h"
#include "format/ar.h"

struct reading {
  struct arena *arena;
  const char *wanted;
  unit_list *units;
  string_list *files;
};

static problem named(struct arena *arena, const char *name, problem failure) {
  return failure ? text_format(arena, "%s: %s", name, failure) : NULL;
}

static problem read_any(const struct reading *reading, const char *path, const char *name,
                        struct bytes contents, int depth) {
  struct arena *arena = reading->arena;
  if (!ar_is(contents)) {
    if (depth && !elf_file_is_64_bit(contents)) return NULL;
    struct unit unit = {.name = name};
    problem failure = elf_file_open(arena, contents, &unit.elf);
    if (!failure) PUSH(arena, *reading->units, unit);
    return named(arena, name, failure);
  }
  if (depth == LIMIT_NESTING || reading->files->count > LIMIT_WORDS)
    return text_format(arena, "%s: archives nest deeper than %d, the limit", path, LIMIT_NESTING);
  struct ar_file archive;
  problem failure = named(arena, name, ar_read(arena, contents, reading->wanted, &archive));
  for (size_t i = 0; !failure && i < archive.members.count; i++) {
    struct ar_member member = archive.members.items[i];
    const char *member_name = text_format(arena, "%s(%s)", name, member.name), *file = path;
    if (archive.thin) {
      file = path_join(arena, path_folder(arena, path), member.name);
      failure = named(arena, member_name, file_map(arena, file, &member.contents));
      PUSH(arena, *reading->files, file);
    } else if (ar_is(member.contents)) {
      continue; /* the host linker does not look inside it either */
    }
    if (!failure) failure = read_any(reading, file, member_name, member.contents, depth + 1);
  }
  return failure;
}

problem units_read(struct arena *arena, const char *path, struct bytes contents, const char *wanted,
                   unit_list *units, string_list *files) {
  return read_any(&(struct reading){arena, wanted, units, files}, path, path, contents, 0);
}

problem units_of_file(struct arena *arena, const char *path, unit_list *units) {
  struct bytes contents;
  string_list files = {0};
  problem failure = named(arena, path, file_map(arena, path, &contents));
  if (!failure && !ar_is(contents) && !elf_file_is(contents))
    failure = named(arena, path, "not an object, an archive, a library or a program");
  return failure ? failure : units_read(arena, path, contents, NULL, units, &files);
}
