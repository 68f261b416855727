#include "link/table_writer.h"

#include <string.h>

struct table_writer table_writer_open(struct object *object) {
  struct table_writer writer = {.object = object, .bytes = {.arena = object->arena}};
  writer.section = object_add_section(object, ".rodata.rdclink.table", SHT_PROGBITS, SHF_ALLOC, 8);
  buffer_add(&writer.bytes, NULL, sizeof(struct rdclink_table_v2));
  return writer;
}

rdclink_position table_add_string(struct table_writer *writer, const char *text) {
  struct arena *arena = writer->object->arena;
  if (!text) return 0;
  const rdclink_position *known = map_get(&writer->strings, text);
  if (known) return *known;
  const rdclink_position position =
      (rdclink_position)buffer_add(&writer->bytes, text, strlen(text) + 1);
  map_add(arena, &writer->strings, text, arena_copy(arena, &position, sizeof position));
  return position;
}

struct rdclink_array table_add_array(struct table_writer *writer, const void *items, size_t count,
                                     size_t size) {
  buffer_align(&writer->bytes, 8);
  return (struct rdclink_array){(rdclink_position)buffer_add(&writer->bytes, items, count * size),
                                (uint32_t)count};
}

void table_fill(struct table_writer *writer, size_t position, const void *value, size_t size) {
  memcpy(writer->bytes.data + position, value, size);
}

void table_refer(struct table_writer *writer, size_t position, uint32_t symbol, uint64_t offset) {
  object_refer(writer->object, writer->section, position, REFERENCE_DISTANCE, symbol, offset);
}

void table_refer_to_copy(struct table_writer *writer, size_t position, bytes_list fatbin) {
  struct object *object = writer->object;
  if (!writer->copies_section) {
    writer->copies_section =
        object_add_section(object, ".rodata.rdclink.copies", SHT_PROGBITS, SHF_ALLOC, 8);
    writer->copies_symbol = object_section_symbol(object, writer->copies_section);
  }
  table_refer(writer, position, writer->copies_symbol,
              object_append(object, writer->copies_section, (struct bytes){0}));
  EACH (piece, fatbin) object_append(object, writer->copies_section, *piece);
}
