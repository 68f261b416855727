#include "inputs/units.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/path.h"
#include "format/ar.h"
#include "format/offload.h"

struct reading {
  struct arena *arena;
  const char *wanted;
  unit_list *units;
  string_list *files;
  bool *too_deep;
  bool only_offload_code;
};

static problem named(struct arena *arena, const char *name, problem failure) {
  return failure ? text_format(arena, "%s: %s", name, failure) : NULL;
}

static problem read_any(const struct reading *reading, const char *path, const char *name,
                        struct bytes contents, int depth);

static problem read_thin_member(const struct reading *reading, const char *archive,
                                const char *name, struct ar_member member, int depth) {
  struct arena *arena = reading->arena;
  const char *file = path_join(arena, path_folder(arena, archive), member.name);
  problem failure = named(arena, name, file_map(arena, file, &member.contents));
  if (failure) return failure;
  PUSH(arena, *reading->files, file);
  if (member.origin) member.contents = ar_member_at(arena, member.contents, member.origin);
  return read_any(reading, file, name, member.contents, depth);
}

static problem read_any(const struct reading *reading, const char *path, const char *name,
                        struct bytes contents, int depth) {
  struct arena *arena = reading->arena;
  if (!ar_is(contents)) {
    if (reading->only_offload_code) {
      if (offload_is_in(contents))
        PUSH(arena, *reading->units, (struct unit){name, {.bytes = contents}});
      return NULL;
    }
    if (depth && !elf_file_is_64_bit(contents)) return NULL;
    struct unit unit = {.name = name};
    problem failure = elf_file_open(arena, contents, &unit.elf);
    if (!failure) PUSH(arena, *reading->units, unit);
    return named(arena, name, failure);
  }
  *reading->too_deep = depth == LIMIT_NESTING || reading->files->count > LIMIT_WORDS;
  if (*reading->too_deep)
    return text_format(arena, "%s: archives nest deeper than %d, the limit", path, LIMIT_NESTING);
  struct ar_file archive;
  problem first = named(arena, name, ar_read(arena, contents, reading->wanted, &archive));
  /* The host linker opens only the members that it needs, so a bad one must not hide the rest. */
  EACH (member, archive.members) {
    const char *member_name = text_format(arena, "%s(%s)", name, member->name);
    problem failure = NULL;
    if (archive.thin)
      failure = read_thin_member(reading, path, member_name, *member, depth + 1);
    else if (!ar_is(member->contents)) /* the host linker does not look inside one either */
      failure = read_any(reading, path, member_name, member->contents, depth + 1);
    if (*reading->too_deep) return failure;
    if (!first) first = failure;
  }
  return first;
}

problem units_read(struct arena *arena, const char *path, struct bytes contents, const char *wanted,
                   unit_list *units, string_list *files) {
  bool too_deep = false;
  return read_any(&(struct reading){arena, wanted, units, files, &too_deep, false}, path, path,
                  contents, 0);
}

unit_list units_with_offload_code(struct arena *arena, const char *path, struct bytes contents) {
  unit_list units = {0};
  bool too_deep = false;
  read_any(&(struct reading){arena, NULL, &units, &(string_list){0}, &too_deep, true}, path, path,
           contents, 0);
  return units;
}

problem units_of_file(struct arena *arena, const char *path, unit_list *units) {
  struct bytes contents;
  string_list files = {0};
  problem failure = named(arena, path, file_map(arena, path, &contents));
  if (!failure && !ar_is(contents) && !elf_file_is(contents))
    failure = named(arena, path, "not an object, an archive, a library or a program");
  return failure ? failure : units_read(arena, path, contents, NULL, units, &files);
}
