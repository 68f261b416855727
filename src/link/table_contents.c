/* A binary's table, without its symbols. Its references to __fatbinwrap<id> are hidden, so they
 * bind inside this binary, and they make the host linker pull each module from its archive. */
#include "link/table_contents.h"

#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "inputs/library_code.h"
#include "link/image.h"
#include "link/table_symbols.h"
#include "plan/table.h"

struct emitter {
  struct arena *arena;
  const struct request *request;
  const struct selection *selection;
  struct object *object;
  struct table_writer table;
};

static void add_module(struct emitter *emitter, struct choice choice, size_t position) {
  const struct module *module = choice.module;
  struct arena *arena = emitter->arena;
  const bool foreign = choice.flags & RDCLINK_MODULE_FOREIGN;
  const struct rdclink_module record = {
      .id = table_add_string(&emitter->table, module->id),
      .flags = choice.flags,
      .hash = fatbin_hash(&module->fatbin),
      .address = foreign ? module->address : 0,
      .library = foreign ? table_add_string(&emitter->table, module->library->file) : 0,
  };
  table_fill(&emitter->table, position, &record, sizeof record);
  const bool is_optional = choice.flags & RDCLINK_MODULE_OPTIONAL;
  /* The host linker drops the code of clang's new offload format. */
  if (foreign || module->device_only || (module->is_offloaded && !is_optional)) {
    table_refer_to_copy(&emitter->table, position + offsetof(struct rdclink_module, copy),
                        one_piece(arena, module->fatbin.bytes));
  } else if (!is_optional) {
    const struct elf_symbol wrapper = {.name = text_format(arena, WRAPPER_PREFIX "%s", module->id),
                                       .bind = STB_GLOBAL,
                                       .other = STV_HIDDEN};
    table_refer(&emitter->table, position + offsetof(struct rdclink_module, wrapper),
                object_add_symbol(emitter->object, wrapper), 0);
  }
}

static void add_modules(struct emitter *emitter, struct rdclink_table *header) {
  const choice_list listed = emitter->selection->listed;
  struct rdclink_hash references = {0};
  header->modules =
      table_add_array(&emitter->table, NULL, listed.count, sizeof(struct rdclink_module));
  for (size_t i = 0; i < listed.count; i++) {
    const struct choice choice = listed.items[i];
    const struct module *module = choice.module;
    add_module(emitter, choice, header->modules.first + i * sizeof(struct rdclink_module));
    if (choice.flags & RDCLINK_MODULE_STATEFUL) header->flags |= RDCLINK_TABLE_STATEFUL;
    if (choice.flags & RDCLINK_MODULE_FOREIGN) header->flags |= RDCLINK_TABLE_FOREIGN;
    if (choice.flags & RDCLINK_MODULE_MANAGED) header->flags |= RDCLINK_TABLE_MANAGED;
    if (!table_module_is_own(choice.flags)) continue;
    header->code_hash = hash_chain(header->code_hash, hash_bytes(bytes_of_text(module->id)));
    header->code_hash = hash_chain(header->code_hash, fatbin_hash(&module->fatbin));
    references = hash_chain(references, module_reference_hash(module));
  }
  header->reference_hash = references.low;
}

struct record {
  const char *name, *file;
  const struct table *table;
};

static int compare_records(const void *left, const void *right) {
  const struct record *a = left, *b = right;
  const int order = strcmp(a->name, b->name);
  return order ? order
               : memcmp(&a->table->identity, &b->table->identity, sizeof a->table->identity);
}

static struct rdclink_array add_libraries(struct emitter *emitter, rdclink_position *identities) {
  ARRAY(struct record) records = {0};
  EACH (library, emitter->selection->libraries)
    EACH (table, (*library)->tables) {
      const bool member = emitter->request->role.is_group && table->group;
      PUSH(
          emitter->arena, records,
          (struct record){table->name ? table->name : "", member ? NULL : (*library)->file, table});
    }
  SORT(records, compare_records);
  const struct rdclink_array array =
      table_add_array(&emitter->table, NULL, records.count, sizeof(struct rdclink_library));
  *identities =
      table_add_array(&emitter->table, NULL, records.count, sizeof(struct rdclink_identity)).first;
  for (size_t i = 0; i < records.count; i++) {
    const struct record *each = &records.items[i];
    struct rdclink_library record = {.code_hash = each->table->header.code_hash,
                                     .reference_hash = each->table->header.reference_hash};
    record.name = table_add_string(&emitter->table, each->name);
    record.file = table_add_string(&emitter->table, each->file);
    table_fill(&emitter->table, array.first + i * sizeof record, &record, sizeof record);
    table_fill(&emitter->table, *identities + i * sizeof each->table->identity,
               &each->table->identity, sizeof each->table->identity);
  }
  return array;
}

/* For a GPU that the image has no code for. Members that are not loaded cannot supply their own. */
static struct rdclink_array add_sources(struct emitter *emitter) {
  module_list modules = {0};
  EACH (module, emitter->selection->linked) PUSH(emitter->arena, modules, *module);
  if (emitter->selection->devrt) PUSH(emitter->arena, modules, emitter->selection->devrt);
  const struct rdclink_array array =
      table_add_array(&emitter->table, NULL, modules.count, sizeof(rdclink_distance));
  for (size_t i = 0; i < modules.count; i++) {
    const struct module *module = modules.items[i];
    bytes_list ptx = {0};
    EACH (entry, module->fatbin.entries)
      if (entry->kind == CODE_PTX && module != emitter->selection->devrt)
        PUSH(emitter->arena, ptx, entry->whole);
    table_refer_to_copy(&emitter->table, array.first + i * sizeof(rdclink_distance),
                        ptx.count ? fatbin_build(emitter->arena, ptx)
                                  : one_piece(emitter->arena, module->fatbin.bytes));
  }
  return array;
}

static rdclink_position add_image(struct emitter *emitter, const struct image *image,
                                  rdclink_position *identities) {
  struct object *object = emitter->object;
  const rdclink_position position =
      table_add_array(&emitter->table, NULL, 1, sizeof(struct rdclink_image)).first;
  struct rdclink_image record = {.version = RDCLINK_IMAGE_VERSION,
                                 .flags = image->pruned ? RDCLINK_IMAGE_PRUNED : 0};
  record.libraries = add_libraries(emitter, identities);
  if (emitter->request->role.is_group) record.sources = add_sources(emitter);
  record.dropped =
      table_add_array(&emitter->table, NULL, image->dropped.count, sizeof(rdclink_position));
  for (size_t i = 0; i < image->dropped.count; i++) {
    const rdclink_position name = table_add_string(&emitter->table, image->dropped.items[i]);
    table_fill(&emitter->table, record.dropped.first + i * sizeof name, &name, sizeof name);
  }
  table_fill(&emitter->table, position, &record, sizeof record);
  const uint32_t code = object_add_section(object, ".nv_fatbin", SHT_PROGBITS, SHF_ALLOC, 8);
  const uint32_t code_symbol = object_section_symbol(object, code);
  EACH (piece, fatbin_build(emitter->arena, image->entries)) object_append(object, code, *piece);
  table_refer(&emitter->table, position + offsetof(struct rdclink_image, fatbin), code_symbol, 0);
  /* NVIDIA's tools find device code through this wrapper. */
  static const uint32_t wrapper[6] = {FATBIN_WRAPPER_MAGIC, 2};
  const uint32_t segment =
      object_add_section(object, ".nvFatBinSegment", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, 8);
  object_append(object, segment, (struct bytes){(const uint8_t *)wrapper, sizeof wrapper});
  object_refer(object, segment, 8, REFERENCE_ADDRESS, code_symbol, 0);
  return position;
}

/* `wrap` keeps these in the host link itself. */
static struct rdclink_array add_wanted(struct emitter *emitter) {
  ARRAY(struct rdclink_wanted) wanted = {0};
  EACH (library, emitter->selection->libraries)
    if (emitter->request->delivery == DELIVER_FILES && !(*library)->needed_by)
      PUSH(emitter->arena, wanted,
           (struct rdclink_wanted){(*library)->tables.items[0].identity,
                                   table_add_string(&emitter->table, (*library)->file), 0});
  return table_add_array(&emitter->table, wanted.items, wanted.count, sizeof *wanted.items);
}

static struct rdclink_table_v2 start_table(struct emitter *emitter) {
  struct arena *arena = emitter->arena;
  const struct request *request = emitter->request;
  struct rdclink_table_v2 header = {.base.version = RDCLINK_TABLE_VERSION,
                                    .version = RDCLINK_TABLE_VERSION_2,
                                    .flags = RDCLINK_TABLE_NAMESAKES | RDCLINK_TABLE_MIRRORS};
  if (request->role.is_separate) header.base.flags |= RDCLINK_TABLE_SEPARATE;
  if (request->role.is_group) header.base.flags |= RDCLINK_TABLE_GROUP;
  if (request->jit) header.flags |= RDCLINK_TABLE_JIT;
  if (request->role.is_plugin) header.flags |= RDCLINK_TABLE_PLUGIN;
  if (request->role.is_library || request->role.is_member)
    header.base.name = table_add_string(&emitter->table, table_name_of(arena, request->binary));
  if (request->role.is_member)
    header.base.group = table_add_string(
        &emitter->table,
        path_relative(arena, path_folder(arena, path_absolute(arena, request->binary)),
                      path_absolute(arena, request->group)));
  return header;
}

struct table_writer table_contents_write(const struct link *link, struct object *object) {
  struct emitter emitter = {object->arena, link->request, link->selection, object,
                            table_writer_open(object)};
  struct table_writer *table = &emitter.table;
  struct rdclink_table_v2 header = start_table(&emitter);
  add_modules(&emitter, &header.base);
  if (link->image) header.base.image = add_image(&emitter, link->image, &header.identities);
  if (link->image && link->selection->lto) header.flags |= RDCLINK_TABLE_LTO_IMAGE;
  if (link->image && link->image->is_unfolded) header.flags |= RDCLINK_TABLE_UNFOLDED;
  if (link->image && link->selection->lto && !link->image->is_in_parts)
    header.flags |= RDCLINK_TABLE_HIDES_POINTERS;
  header.wanted = add_wanted(&emitter);
  table_symbols_add(link, table, &header);
  buffer_align(&table->bytes, 8);
  header.base.size = (uint32_t)table->bytes.size;
  table_fill(table, 0, &header, sizeof header);
  header.checksum = table_checksum((const void *)table->bytes.data);
  table_fill(table, 0, &header, sizeof header);
  return *table;
}
