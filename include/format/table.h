/* Reads the tables that rdclink has put into a linked file. Trusts nothing in them. */
#pragma once

#include "abi/table_v2.h"
#include "format/elf_file.h"
#include "format/fatbin.h"

#define TABLE_NOTE_SECTION ".note.rdclink"

struct table_module {
  const char *id, *library;
  struct rdclink_module record;
  struct bytes copy; /* from its fatbin onwards; empty if it has none */
};

struct table_library {
  const char *name, *file;
  struct rdclink_library record;
  struct rdclink_identity identity;
};

struct table {
  uint32_t version;
  struct rdclink_table header;
  const struct rdclink_table *whole; /* in the file, and sound */
  const struct rdclink_table_v2 *v2; /* the same; NULL for version 1 */
  struct rdclink_identity identity;
  const char *name, *group; /* NULL for none */
  ARRAY(struct table_module) modules;
  bool has_image;
  struct fatbin image;
  ARRAY(struct table_library) libraries;
  ARRAY(const struct rdclink_symbol) symbols; /* none in version 1 */
  string_list dropped;
  string_list wanted; /* libraries that it opens if the host linker dropped them */
};
typedef ARRAY(struct table) table_list;

problem tables_read(struct arena *arena, const struct elf_file *file, table_list *tables);
/* A library's name in tables: its file name up to ".so". */
const char *table_name_of(struct arena *arena, const char *path);
