#include "format/companion.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "format/ar.h"
#include "format/table.h"

static const char manifest_name[] = "manifest", manifest_start[] = "rdclink companion ";

const char *companion_path(struct arena *arena, const char *library) {
  const char *name = table_name_of(arena, library);
  const int stem = (int)(strlen(name) - (text_ends(name, ".so") ? strlen(".so") : 0));
  return path_join(arena, path_folder(arena, library),
                   text_format(arena, "%.*s.rdc.a", stem, name));
}

/* The manifest is the last member. */
bool companion_is(struct bytes bytes) {
  enum { TAIL = 100 };
  struct bytes tail;
  if (!bytes_slice(bytes, bytes.size - TAIL, TAIL, &tail)) return false;
  return bytes_contain(tail, manifest_name) && bytes_contain(tail, manifest_start);
}

problem companion_write(struct arena *arena, module_list modules, uint16_t machine,
                        bytes_list *result) {
  ar_source_list members = {0};
  /* An empty index, with which a host linker passes over the file where it would refuse it. */
  static const uint8_t no_symbols[4];
  PUSH(arena, members,
       (struct ar_source){"/", one_piece(arena, (struct bytes){no_symbols, sizeof no_symbols})});
  EACH (module, modules) {
    const bytes_list fatbin = one_piece(arena, (*module)->fatbin.bytes);
    const struct ar_source member = {text_format(arena, "%zu.o", members.count - 1),
                                     module_object(arena, *module, fatbin, machine, true)};
    PUSH(arena, members, member);
  }
  /* Last, because nvlink stops reading an archive at a member that is no object. */
  const char *manifest = text_format(arena, "%s%d\n", manifest_start, COMPANION_VERSION);
  PUSH(arena, members,
       (struct ar_source){manifest_name, one_piece(arena, bytes_of_text(manifest))});
  return ar_write(arena, members, result);
}

static problem check_manifest(struct arena *arena, const struct ar_file *archive) {
  const struct ar_member *last =
      archive->members.count ? &archive->members.items[archive->members.count - 1] : NULL;
  if (!last || !text_equal(last->name, manifest_name) ||
      !bytes_start(last->contents, manifest_start))
    return "it has no manifest";
  const char *text = text_copy(arena, last->contents.data, last->contents.size);
  const unsigned long version = strtoul(text + strlen(manifest_start), NULL, 10);
  if (version == COMPANION_VERSION) return NULL;
  return text_format(arena, "it has format version %lu, and this rdclink reads up to %d", version,
                     COMPANION_VERSION);
}

problem companion_read(struct arena *arena, struct bytes bytes, const char *name,
                       module_list *modules) {
  struct ar_file archive;
  problem failure = ar_read(arena, bytes, NULL, &archive);
  if (!failure) failure = check_manifest(arena, &archive);
  for (size_t i = 0; !failure && i + 1 < archive.members.count; i++) {
    struct elf_file object;
    failure = elf_file_open(arena, archive.members.items[i].contents, &object);
    if (!failure) failure = modules_read(arena, &object, name, modules);
  }
  return failure;
}
