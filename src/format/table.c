#include "format/table.h"

#include <string.h>

#include "base/limits.h"
#include "base/path.h"
#include "plan/table.h"

struct file_space {
  struct address_space space;
  const struct elf_file *file;
};

static const void *file_at(const struct address_space *space, const Elf64_Phdr *segment,
                           uint64_t address) {
  struct bytes whole;
  return bytes_slice(((const struct file_space *)space)->file->bytes, segment->p_offset,
                     segment->p_filesz, &whole)
             ? whole.data + (address - segment->p_vaddr)
             : NULL;
}

static struct bytes follow(const struct elf_file *file, const struct table_search *search,
                           const rdclink_distance *field) {
  const uint64_t address = search->address + ((uintptr_t)field - (uintptr_t)search->table);
  return *field ? elf_file_at(file, address + (uint64_t)*field) : (struct bytes){0};
}

static problem read_image(struct arena *arena, const struct elf_file *file,
                          const struct table_search *search, struct table *table) {
  const struct rdclink_table *whole = search->table;
  const struct rdclink_image *image = table_part(whole, whole->image);
  const struct rdclink_library *records = table_part(whole, image->libraries.first);
  const rdclink_position *dropped = table_part(whole, image->dropped.first);
  const struct rdclink_identity *identities =
      table->v2 ? table_part(whole, table->v2->identities) : NULL;
  table->has_image = true;
  for (uint32_t i = 0; i < image->libraries.count; i++)
    PUSH(arena, table->libraries,
         (struct table_library){table_part(whole, records[i].name),
                                table_part(whole, records[i].file), records[i],
                                identities ? identities[i]
                                           : (struct rdclink_identity){records[i].code_hash,
                                                                       records[i].reference_hash}});
  for (uint32_t i = 0; i < image->dropped.count; i++)
    PUSH(arena, table->dropped, table_part(whole, dropped[i]));
  return fatbin_read(arena, follow(file, search, &image->fatbin), &table->image);
}

static problem read_table(struct arena *arena, const struct elf_file *file,
                          const struct table_search *search, struct table *table) {
  const struct rdclink_table *whole = search->table;
  if (search->newer_part)
    return text_format(
        arena, "its %s has format version %u, which this rdclink cannot read: upgrade rdclink",
        search->newer_part, search->newer_version);
  if (!whole || whole->modules.count > LIMIT_MODULES)
    return search->version == RDCLINK_TABLE_VERSION
               ? "its rdclink table is damaged, or patchelf has moved its note: link it again"
               : "its rdclink table is damaged";
  const struct rdclink_table_v2 *v2 =
      search->version == RDCLINK_TABLE_VERSION ? NULL : (const void *)whole;
  *table = (struct table){.version = v2 ? v2->version : search->version,
                          .header = *whole,
                          .whole = whole,
                          .v2 = v2,
                          .identity = table_identity(whole, v2),
                          .name = table_part(whole, whole->name),
                          .group = table_part(whole, whole->group)};
  const struct rdclink_module *modules = table_part(whole, whole->modules.first);
  for (uint32_t i = 0; i < whole->modules.count; i++)
    PUSH(arena, table->modules,
         (struct table_module){table_part(whole, modules[i].id),
                               table_part(whole, modules[i].library), modules[i],
                               follow(file, search, &modules[i].copy)});
  if (v2)
    table->symbols =
        (__typeof__(table->symbols)){table_part(whole, v2->symbols.first), v2->symbols.count, 0};
  for (uint32_t i = 0; v2 && i < v2->wanted.count; i++)
    PUSH(arena, table->wanted,
         table_part(whole,
                    ((const struct rdclink_wanted *)table_part(whole, v2->wanted.first))[i].file));
  return whole->image ? read_image(arena, file, search, table) : NULL;
}

problem tables_read(struct arena *arena, const struct elf_file *file, table_list *tables) {
  enum { MOST_TABLES = 1024 };
  const struct file_space space = {{file->segments.items, file->segments.count, file_at}, file};
  *tables = (table_list){0};
  for (struct table_search search = {0}; table_search_next(&space.space, &search);) {
    struct table table;
    problem failure = tables->count == MOST_TABLES ? "it has too many rdclink tables"
                                                   : read_table(arena, file, &search, &table);
    if (failure) return failure;
    PUSH(arena, *tables, table);
  }
  return NULL;
}

const char *table_name_of(struct arena *arena, const char *path) {
  const char *name = path_name(path), *versioned = strstr(name, ".so.");
  return versioned ? text_copy(arena, name, (size_t)(versioned - name) + strlen(".so")) : name;
}
