/* The ELF files that a path holds: itself, or the members of an archive. */
#pragma once

#include "format/module.h"

struct unit {
  const char *name; /* "a.o", or "libfoo.a(a.o)" */
  struct elf_file elf;
};
typedef ARRAY(struct unit) unit_list;

/* Appends the 64-bit ELF members; other members are passed over. With `wanted`, so is an archive
 * whose index has no such symbol. The members of a thin archive are added to `files`. A problem
 * names its file, and the members that could be read are still appended. */
problem units_read(struct arena *arena, const char *path, struct bytes contents, const char *wanted,
                   unit_list *units, string_list *files);
/* The members of an archive in clang's new offload format. Its index does not show one that has
 * only device functions. They may be bitcode, so they are not opened, and have only elf.bytes. */
unit_list units_with_offload_code(struct arena *arena, const char *path, struct bytes contents);
problem units_of_file(struct arena *arena, const char *path, unit_list *units);
