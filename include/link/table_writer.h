/* Lays out a table in an object. The table is read-only and needs no relocation at load time: what
 * lies outside it is reached by distances, which the host linker fills in. */
#pragma once

#include "abi/table_v2.h"
#include "base/map.h"
#include "format/elf_writer.h"

/* Starts with table_writer_open. */
struct table_writer {
  struct object *object;
  struct buffer bytes;
  struct map strings;
  uint32_t section, copies_section, copies_symbol;
};

struct table_writer table_writer_open(struct object *object);
/* 0 for NULL. */
rdclink_position table_add_string(struct table_writer *writer, const char *text);
/* Zeros if `items` is NULL. */
struct rdclink_array table_add_array(struct table_writer *writer, const void *items, size_t count,
                                     size_t size);
void table_fill(struct table_writer *writer, size_t position, const void *value, size_t size);
/* These make the distance at `position`. */
void table_refer(struct table_writer *writer, size_t position, uint32_t symbol, uint64_t offset);
void table_refer_to_copy(struct table_writer *writer, size_t position, bytes_list fatbin);
