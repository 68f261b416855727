/* The object: the registration code, the names by which it is called, and a table with its note. */
#include "link/emit.h"

#include <string.h>

#include "format/offload.h"
#include "inputs/earlier_links.h"
#include "link/cudart.h"
#include "link/host_symbols.h"
#include "link/runtime_object.h"
#include "link/table_contents.h"
#include "link/validate.h"
#include "runtime/core/calls.h"

/* What the registration code defines as `own_name`, to be added under another name. */
static struct elf_symbol alias_of(const struct object *object, const char *own_name, uint8_t bind,
                                  uint8_t visibility) {
  struct elf_symbol symbol = object->symbols.items[object_find_symbol(object, own_name)];
  symbol.bind = bind;
  symbol.other = visibility;
  return symbol;
}

/* Each module's constructor calls a name of its own. A later device link passes over those ids. */
static void add_arrivals(const struct selection *selection, struct object *object) {
  struct buffer ids = {.arena = object->arena};
  struct elf_symbol arrive = alias_of(object, "rdclink_arrive", STB_GLOBAL, STV_HIDDEN);
  EACH (choice, selection->listed) {
    if (choice->module->device_only || (choice->flags & RDCLINK_MODULE_COPIED)) continue;
    arrive.name = text_format(object->arena, REGISTER_PREFIX "%s", choice->module->id);
    arrive.other = choice->flags & RDCLINK_MODULE_FOREIGN ? STV_DEFAULT : STV_HIDDEN;
    object_add_symbol(object, arrive);
    buffer_format(&ids, COVERED_PREFIX "%s", choice->module->id);
    buffer_add(&ids, NULL, 1);
  }
  if (ids.size)
    object_append(object, object_add_section(object, "__nv_module_id", SHT_PROGBITS, SHF_ALLOC, 1),
                  buffer_bytes(&ids));
}

/* The list that runtime/core/offload.c reads. Its references are weak, so that the host linker
 * takes from an archive only the members that it would take for clang. They keep the entries alive
 * under --gc-sections. */
static void add_offload_entries(const struct selection *selection, struct object *object) {
  struct arena *arena = object->arena;
  const uint32_t section = object_add_section(object, ".data.rel.ro.rdclink.entries", SHT_PROGBITS,
                                              SHF_ALLOC | SHF_WRITE, 8);
  uint64_t *count = NEW(arena, uint64_t);
  object_append(object, section, (struct bytes){(const uint8_t *)count, sizeof *count});
  struct map seen = {0};
  EACH (choice, selection->listed) {
    if (!choice->module->is_offloaded || choice->module->device_only) continue;
    EACH (entry, offload_entry_symbols(arena, choice->module->host)) {
      if (!map_add(arena, &seen, entry->name, NULL)) continue;
      static const uint8_t pointer[8];
      const struct elf_symbol symbol = {.name = entry->name, .bind = STB_WEAK, .other = STV_HIDDEN};
      object_refer(object, section,
                   object_append(object, section, (struct bytes){pointer, sizeof pointer}),
                   REFERENCE_ADDRESS, object_add_symbol(object, symbol), 0);
      ++*count;
    }
  }
  static const char name[] = "rdclink_offload_entries";
  object->symbols.items[object_find_symbol(object, name)] = (struct elf_symbol){
      name, 0, object->sections.items[section].size, section, STB_LOCAL, STT_OBJECT, STV_DEFAULT};
}

/* Gives the stand-ins the names of cudart's functions, inside this binary. */
static void add_stand_ins(struct object *object) {
#define CALL_NAME(name, ...) #name,
  static const char *const names[] = {ROUTED_CALLS(CALL_NAME) REGISTERING_CALLS(CALL_NAME)};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    struct elf_symbol symbol = alias_of(
        object, text_format(object->arena, STAND_IN_PREFIX "%s", names[i]), STB_WEAK, STV_HIDDEN);
    symbol.name = names[i];
    const uint32_t used = object_find_symbol(object, names[i]);
    if (used)
      object->symbols.items[used] = symbol;
    else
      object_add_symbol(object, symbol);
  }
}

static void export_for_guests(struct object *object) {
  struct elf_symbol symbol = alias_of(object, "rdclink_load_guest", STB_GLOBAL, STV_DEFAULT);
  symbol.name = "rdclink_load_module";
  object_add_symbol(object, symbol);
}

static void add_note(struct object *object, uint32_t table_symbol, uint64_t checksum,
                     bool is_library) {
  struct rdclink_note_v2 *note = arena_copy(object->arena, &rdclink_note_v2, sizeof *note);
  memcpy(note->checksum, &checksum, sizeof checksum);
  if (is_library) note->stop = rdclink_note;
  const uint32_t section = object_add_section(object, TABLE_NOTE_SECTION, SHT_NOTE, SHF_ALLOC, 4);
  const uint32_t elf_header = object_add_symbol(
      object, (struct elf_symbol){.name = "__ehdr_start", .bind = STB_GLOBAL, .other = STV_HIDDEN});
  object_append(object, section, (struct bytes){(const uint8_t *)note, sizeof *note});
  object_refer(object, section, offsetof(struct rdclink_note_v2, to_table), REFERENCE_DISTANCE,
               table_symbol, 0);
  object_refer(object, section, offsetof(struct rdclink_note_v2, to_elf_header), REFERENCE_DISTANCE,
               elf_header, 0);
}

static void add_table(const struct link *link, struct object *object, bool may_be_library) {
  struct table_writer table = table_contents_write(link, object);
  table_refer(&table, offsetof(struct rdclink_table, state),
              object_find_symbol(object, "rdclink_own_state"), 0);
  object_append(object, table.section, buffer_bytes(&table.bytes));
  const uint32_t symbol = object_find_symbol(object, "rdclink_own_table");
  object->symbols.items[symbol] = (struct elf_symbol){
      "rdclink_own_table", 0, table.bytes.size, table.section, STB_LOCAL, STT_OBJECT, STV_DEFAULT};
  add_note(object, symbol, ((const struct rdclink_table_v2 *)table.bytes.data)->checksum,
           may_be_library);
}

static bool needs_planner(const struct link *link) {
  if (!link->image || link->request->jit) return true;
  EACH (choice, link->selection->listed) {
    if (choice->flags & RDCLINK_MODULE_FOREIGN) return true;
    /* It may have to make a successor, for a plugin that has another cudart. */
    if (!(choice->flags & RDCLINK_MODULE_DEVRT) && module_code(choice->module)->calls_indirectly)
      return true;
  }
  return link->selection->libraries.count;
}

/* The object of `rdclink link` may go into a library, unless its modules cannot. */
static bool is_for_program(const struct link *link) {
  if (link->request->role.is_library) return false;
  if (link->request->delivery == DELIVER_WRAPPED) return true;
  return !needs_planner(link) && inputs_only_for_programs(link->context->arena, link->inputs).count;
}

bytes_list object_emit(const struct link *link) {
  const struct role role = link->request->role;
  const bool is_program = is_for_program(link);
  struct object object;
  if (!runtime_object_load(link->context, link->inputs->machine, link->request->host_compiler,
                           is_program && !needs_planner(link), &object))
    return (bytes_list){0};
  add_stand_ins(&object);
  if (link->request->jit) export_for_guests(&object);
  add_arrivals(link->selection, &object);
  add_offload_entries(link->selection, &object);
  add_table(link, &object, !is_program);
  if (role.is_library) host_symbols_bind(link, &object);
  if (link->request->delivery == DELIVER_FILES && !role.is_library)
    earlier_link_record(&object, &link->request->device, link->archs.list, link->gathered);
  if (link->request->delivery == DELIVER_WRAPPED) cudart_outrank_fallbacks(link, &object);
  return object_finish(&object);
}

bytes_list empty_object_emit(const struct link *link) {
  struct object object = object_create(link->context->arena, link->gathered->machine);
  object_mark_as_harmless(&object);
  earlier_link_record(&object, &link->request->device, link->archs.list, link->gathered);
  return object_finish(&object);
}
