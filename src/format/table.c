#include "format/table.h"

#include <string.h>

#include "base/limits.h"
#include "base/path.h"

static const char damaged[] = "its rdclink table is damaged";

struct reader {
  struct arena *arena;
  const struct elf_file *file;
  uint64_t address;
  struct bytes bytes;
  bool failed;
};

static const char *read_string(struct reader *reader, rdclink_position position, bool required) {
  const char *text = position ? bytes_string(reader->bytes, position) : NULL;
  if (!text && (position || required)) reader->failed = true;
  return text;
}

/* Reads element `index`, and returns its address. */
static uint64_t read_element(struct reader *reader, struct rdclink_array array, uint32_t index,
                             void *element, size_t size) {
  const uint64_t position = array.first + (uint64_t)index * size;
  if (!bytes_read(reader->bytes, position, element, size)) reader->failed = true;
  return reader->address + position;
}

static struct bytes follow(const struct reader *reader, uint64_t field, rdclink_distance distance) {
  return distance ? elf_file_at(reader->file, field + (uint64_t)distance) : (struct bytes){0};
}

static problem newer(struct arena *arena, const char *part, uint32_t version, int known) {
  return text_format(
      arena, "its %s has format version %u, and this rdclink reads up to %d: upgrade rdclink", part,
      version, known);
}

static problem read_image(struct reader *reader, struct table *table) {
  struct rdclink_image image = {0};
  const uint64_t address =
      read_element(reader, (struct rdclink_array){table->header.image, 1}, 0, &image, sizeof image);
  if (image.version > RDCLINK_IMAGE_VERSION)
    return newer(reader->arena, "image", image.version, RDCLINK_IMAGE_VERSION);
  table->has_image = true;
  table->image_flags = image.flags;
  for (uint32_t i = 0; i < image.libraries.count && !reader->failed; i++) {
    struct table_library library = {0};
    read_element(reader, image.libraries, i, &library.record, sizeof library.record);
    library.name = read_string(reader, library.record.name, true);
    library.file = read_string(reader, library.record.file, false);
    PUSH(reader->arena, table->libraries, library);
  }
  for (uint32_t i = 0; i < image.dropped.count && !reader->failed; i++) {
    rdclink_position name = 0;
    read_element(reader, image.dropped, i, &name, sizeof name);
    PUSH(reader->arena, table->dropped, read_string(reader, name, true));
  }
  if (reader->failed) return damaged;
  return fatbin_read(reader->arena,
                     follow(reader, address + offsetof(struct rdclink_image, fatbin), image.fatbin),
                     &table->image);
}

static problem read_table(struct reader *reader, struct table *table) {
  struct rdclink_table *header = &table->header;
  const struct bytes rest = elf_file_at(reader->file, reader->address);
  if (!bytes_read(rest, 0, &header->version, sizeof header->version) || !header->version)
    return damaged;
  if (header->version > RDCLINK_TABLE_VERSION)
    return newer(reader->arena, "table", header->version, RDCLINK_TABLE_VERSION);
  if (!bytes_read(rest, 0, header, sizeof *header) ||
      !bytes_slice(rest, 0, header->size, &reader->bytes) || header->modules.count > LIMIT_MODULES)
    return damaged;
  table->name = read_string(reader, header->name, false);
  table->group = read_string(reader, header->group, false);
  for (uint32_t i = 0; i < header->modules.count && !reader->failed; i++) {
    struct table_module module = {0};
    const uint64_t address =
        read_element(reader, header->modules, i, &module.record, sizeof module.record);
    module.id = read_string(reader, module.record.id, true);
    module.library =
        read_string(reader, module.record.library, module.record.flags & RDCLINK_MODULE_FOREIGN);
    module.copy =
        follow(reader, address + offsetof(struct rdclink_module, copy), module.record.copy);
    PUSH(reader->arena, table->modules, module);
  }
  if (reader->failed) return damaged;
  return header->image ? read_image(reader, table) : NULL;
}

static problem read_notes(struct arena *arena, const struct elf_file *file,
                          const Elf64_Phdr *segment, table_list *tables) {
  enum { MOST_TABLES = 1024 };
  struct bytes notes = {0};
  bytes_slice(file->bytes, segment->p_offset, segment->p_filesz, &notes);
  for (size_t at = 0; at + sizeof rdclink_note <= notes.size; at += 4) {
    if (memcmp(notes.data + at, &rdclink_note, RDCLINK_NOTE_HEAD) != 0) continue;
    if (tables->count == MOST_TABLES) return damaged;
    const size_t body = at + RDCLINK_NOTE_HEAD;
    rdclink_distance distance;
    memcpy(&distance, notes.data + body, sizeof distance);
    struct reader reader = {arena, file, segment->p_vaddr + body + (uint64_t)distance, {0}, false};
    struct table table = {0};
    problem failure = read_table(&reader, &table);
    if (failure) return failure;
    PUSH(arena, *tables, table);
  }
  return NULL;
}

problem tables_read(struct arena *arena, const struct elf_file *file, table_list *tables) {
  *tables = (table_list){0};
  FOR_EACH (segment, file->segments) {
    problem failure = segment->p_type == PT_NOTE ? read_notes(arena, file, segment, tables) : NULL;
    if (failure) return failure;
  }
  return NULL;
}

const char *table_name_of(struct arena *arena, const char *path) {
  const char *name = path_name(path), *versioned = strstr(name, ".so.");
  return versioned ? text_copy(arena, name, (size_t)(versioned - name) + strlen(".so")) : name;
}
