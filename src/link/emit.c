/* The table is read-only and needs no relocation at load time: what lies outside it is reached by
 * distances, which the host linker fills in. Its references to __fatbinwrap<id> are hidden, so they
 * bind inside this binary, and they make the host linker pull each module from its archive. */
#include "link/emit.h"

#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "inputs/library_code.h"
#include "link/host_symbols.h"
#include "link/runtime_object.h"

struct emitter {
  struct arena *arena;
  const struct request *request;
  const struct selection *selection;
  struct object object;
  struct buffer table;
  uint32_t table_section, copies_section, copies_symbol;
};

static rdclink_position add_string(struct emitter *emitter, const char *text) {
  return text ? (rdclink_position)buffer_add(&emitter->table, text, strlen(text) + 1) : 0;
}

static struct rdclink_array reserve(struct emitter *emitter, size_t count, size_t size) {
  buffer_align(&emitter->table, 8);
  return (struct rdclink_array){(rdclink_position)buffer_add(&emitter->table, NULL, count * size),
                                (uint32_t)count};
}

static void fill(struct emitter *emitter, size_t position, const void *value, size_t size) {
  memcpy(emitter->table.data + position, value, size);
}

static void refer(struct emitter *emitter, size_t position, uint32_t symbol, uint64_t offset) {
  object_refer(&emitter->object, emitter->table_section, position, REFERENCE_DISTANCE, symbol,
               offset);
}

static void append_fatbin(struct object *object, uint32_t section, bytes_list pieces) {
  FOR_EACH (piece, pieces) object_append(object, section, *piece);
}

static void refer_to_copy(struct emitter *emitter, size_t position, bytes_list fatbin) {
  struct object *object = &emitter->object;
  if (!emitter->copies_section) {
    emitter->copies_section =
        object_add_section(object, ".rodata.rdclink.copies", SHT_PROGBITS, SHF_ALLOC, 8);
    emitter->copies_symbol = object_section_symbol(object, emitter->copies_section);
  }
  refer(emitter, position, emitter->copies_symbol,
        object_append(object, emitter->copies_section, (struct bytes){0}));
  append_fatbin(object, emitter->copies_section, fatbin);
}

static void add_module(struct emitter *emitter, struct choice choice, size_t position,
                       struct elf_symbol arrive) {
  const struct module *module = choice.module;
  struct arena *arena = emitter->arena;
  const bool foreign = choice.flags & RDCLINK_MODULE_FOREIGN;
  const struct rdclink_module record = {
      .id = add_string(emitter, module->id),
      .flags = choice.flags,
      .hash = fatbin_hash(&module->fatbin),
      .address = foreign ? module->address : 0,
      .library = foreign ? add_string(emitter, module->library->file) : 0,
  };
  fill(emitter, position, &record, sizeof record);
  if (foreign || module->device_only) {
    refer_to_copy(emitter, position + offsetof(struct rdclink_module, copy),
                  one_piece(arena, module->fatbin.bytes));
  } else if (!(choice.flags & RDCLINK_MODULE_OPTIONAL)) {
    const struct elf_symbol wrapper = {.name = text_format(arena, WRAPPER_PREFIX "%s", module->id),
                                       .bind = STB_GLOBAL,
                                       .other = STV_HIDDEN};
    refer(emitter, position + offsetof(struct rdclink_module, wrapper),
          object_add_symbol(&emitter->object, wrapper), 0);
  }
  if (module->device_only || (choice.flags & RDCLINK_MODULE_COPIED)) return;
  arrive.name = text_format(arena, REGISTER_PREFIX "%s", module->id);
  arrive.bind = STB_GLOBAL;
  arrive.other = foreign ? STV_DEFAULT : STV_HIDDEN;
  object_add_symbol(&emitter->object, arrive);
}

static void add_modules(struct emitter *emitter, struct rdclink_table *header) {
  const choice_list listed = emitter->selection->listed;
  const struct elf_symbol arrive =
      emitter->object.symbols.items[object_find_symbol(&emitter->object, "rdclink_arrive")];
  struct rdclink_hash references = {0};
  header->modules = reserve(emitter, listed.count, sizeof(struct rdclink_module));
  for (size_t i = 0; i < listed.count; i++) {
    const struct choice choice = listed.items[i];
    const struct module *module = choice.module;
    add_module(emitter, choice, header->modules.first + i * sizeof(struct rdclink_module), arrive);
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
  const struct rdclink_table *table;
};

static int compare_records(const void *left, const void *right) {
  const struct record *a = left, *b = right;
  const int order = strcmp(a->name, b->name);
  return order ? order
               : memcmp(&a->table->code_hash, &b->table->code_hash, sizeof a->table->code_hash);
}

static struct rdclink_array add_libraries(struct emitter *emitter) {
  VECTOR(struct record) records = {0};
  FOR_EACH (library, emitter->selection->libraries)
    FOR_EACH (table, (*library)->tables) {
      const bool member = emitter->request->role->is_group && table->group;
      PUSH(emitter->arena, records,
           (struct record){table->name ? table->name : "", member ? NULL : (*library)->file,
                           &table->header});
    }
  SORT(records, compare_records);
  const struct rdclink_array array =
      reserve(emitter, records.count, sizeof(struct rdclink_library));
  for (size_t i = 0; i < records.count; i++) {
    const struct record *each = &records.items[i];
    struct rdclink_library record = {.code_hash = each->table->code_hash,
                                     .reference_hash = each->table->reference_hash};
    record.name = add_string(emitter, each->name);
    record.file = add_string(emitter, each->file);
    fill(emitter, array.first + i * sizeof record, &record, sizeof record);
  }
  return array;
}

/* For a GPU that the image has no code for. Members that are not loaded cannot supply their own. */
static struct rdclink_array add_sources(struct emitter *emitter) {
  module_list modules = {0};
  FOR_EACH (module, emitter->selection->linked) PUSH(emitter->arena, modules, *module);
  if (emitter->selection->devrt) PUSH(emitter->arena, modules, emitter->selection->devrt);
  const struct rdclink_array array = reserve(emitter, modules.count, sizeof(rdclink_distance));
  for (size_t i = 0; i < modules.count; i++) {
    const struct module *module = modules.items[i];
    bytes_list ptx = {0};
    FOR_EACH (entry, module->fatbin.entries)
      if (entry->kind == CODE_PTX && module != emitter->selection->devrt)
        PUSH(emitter->arena, ptx, entry->whole);
    refer_to_copy(emitter, array.first + i * sizeof(rdclink_distance),
                  ptx.count ? fatbin_build(emitter->arena, ptx)
                            : one_piece(emitter->arena, module->fatbin.bytes));
  }
  return array;
}

static rdclink_position add_image(struct emitter *emitter, const struct image *image) {
  struct object *object = &emitter->object;
  const rdclink_position position = reserve(emitter, 1, sizeof(struct rdclink_image)).first;
  struct rdclink_image record = {.version = RDCLINK_IMAGE_VERSION,
                                 .flags = image->pruned ? RDCLINK_IMAGE_PRUNED : 0};
  record.libraries = add_libraries(emitter);
  if (emitter->request->role->is_group) record.sources = add_sources(emitter);
  record.dropped = reserve(emitter, image->dropped.count, sizeof(rdclink_position));
  for (size_t i = 0; i < image->dropped.count; i++) {
    const rdclink_position name = add_string(emitter, image->dropped.items[i]);
    fill(emitter, record.dropped.first + i * sizeof name, &name, sizeof name);
  }
  fill(emitter, position, &record, sizeof record);
  const uint32_t code = object_add_section(object, ".nv_fatbin", SHT_PROGBITS, SHF_ALLOC, 8);
  const uint32_t code_symbol = object_section_symbol(object, code);
  append_fatbin(object, code, fatbin_build(emitter->arena, image->entries));
  refer(emitter, position + offsetof(struct rdclink_image, fatbin), code_symbol, 0);
  /* NVIDIA's tools find device code through this wrapper. */
  static const uint32_t wrapper[6] = {FATBIN_WRAPPER_MAGIC, 2};
  const uint32_t segment =
      object_add_section(object, ".nvFatBinSegment", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, 8);
  object_append(object, segment, (struct bytes){(const uint8_t *)wrapper, sizeof wrapper});
  object_refer(object, segment, 8, REFERENCE_ADDRESS, code_symbol, 0);
  return position;
}

/* A later device link passes over the modules named here. */
static void add_covered_ids(struct emitter *emitter) {
  struct buffer ids = {.arena = emitter->arena};
  FOR_EACH (choice, emitter->selection->listed) {
    if (choice->module->device_only || (choice->flags & RDCLINK_MODULE_COPIED)) continue;
    buffer_format(&ids, COVERED_PREFIX "%s", choice->module->id);
    buffer_add(&ids, NULL, 1);
  }
  if (ids.size)
    object_append(
        &emitter->object,
        object_add_section(&emitter->object, "__nv_module_id", SHT_PROGBITS, SHF_ALLOC, 1),
        buffer_bytes(&ids));
}

/* Gives a function of the registration code the name of cudart's, inside this binary. */
static void stand_in_for_cudart(struct object *object, const char *function, const char *name) {
  struct elf_symbol symbol = object->symbols.items[object_find_symbol(object, function)];
  symbol.name = name;
  symbol.bind = STB_WEAK;
  symbol.other = STV_HIDDEN;
  const uint32_t used = object_find_symbol(object, name);
  if (used)
    object->symbols.items[used] = symbol;
  else
    object_add_symbol(object, symbol);
}

static void add_note(struct emitter *emitter, uint32_t table_symbol) {
  const uint32_t section =
      object_add_section(&emitter->object, TABLE_NOTE_SECTION, SHT_NOTE, SHF_ALLOC, 4);
  object_append(&emitter->object, section,
                (struct bytes){(const uint8_t *)&rdclink_note, sizeof rdclink_note});
  object_refer(&emitter->object, section, RDCLINK_NOTE_HEAD, REFERENCE_DISTANCE, table_symbol, 0);
}

static struct rdclink_table start_table(struct emitter *emitter) {
  struct arena *arena = emitter->arena;
  const struct request *request = emitter->request;
  struct rdclink_table header = {.version = RDCLINK_TABLE_VERSION};
  reserve(emitter, 1, sizeof header);
  if (request->role->is_separate) header.flags |= RDCLINK_TABLE_SEPARATE;
  if (request->role->is_group) header.flags |= RDCLINK_TABLE_GROUP;
  if (request->role->is_library || request->role->is_member)
    header.name = add_string(emitter, table_name_of(arena, request->binary));
  if (request->role->is_member)
    header.group = add_string(
        emitter, path_relative(arena, path_folder(arena, path_absolute(arena, request->binary)),
                               path_absolute(arena, request->group)));
  return header;
}

bytes_list object_emit(const struct link *link) {
  const struct image *image = link->image;
  struct arena *arena = link->context->arena;
  struct emitter emitter = {.arena = arena,
                            .request = link->request,
                            .selection = link->selection,
                            .table = {.arena = arena}};
  struct object *object = &emitter.object;
  if (!runtime_object_load(link->context, link->inputs->machine, link->request->host_compiler,
                           object))
    return (bytes_list){0};
  emitter.table_section =
      object_add_section(object, ".rodata.rdclink.table", SHT_PROGBITS, SHF_ALLOC, 8);
  struct rdclink_table header = start_table(&emitter);
  add_modules(&emitter, &header);
  if (image) header.image = add_image(&emitter, image);
  header.size = (uint32_t)emitter.table.size;
  fill(&emitter, 0, &header, sizeof header);
  refer(&emitter, offsetof(struct rdclink_table, state),
        object_find_symbol(object, "rdclink_own_state"), 0);
  object_append(object, emitter.table_section, buffer_bytes(&emitter.table));
  const uint32_t table_symbol = object_find_symbol(object, "rdclink_own_table");
  object->symbols.items[table_symbol] =
      (struct elf_symbol){"rdclink_own_table", 0,          header.size, emitter.table_section,
                          STB_LOCAL,           STT_OBJECT, STV_DEFAULT};
  add_note(&emitter, table_symbol);
  add_covered_ids(&emitter);
  stand_in_for_cudart(object, "rdclink_register_managed", "__cudaRegisterManagedVar");
  stand_in_for_cudart(object, "rdclink_init_module", "__cudaInitModule");
  if (image && link->request->role->is_library &&
      (link->request->role->is_plugin || link->request->role->is_separate))
    host_symbols_hide(link, object);
  return object_finish(object);
}
