/* A table is what a binary says about its device code: its modules, their symbols, and what each
 * symbol uses. The planner knows a binary by nothing else.
 *
 * It must be found in a stripped library that exports no name for it, so an ELF note leads to it:
 *
 *   PT_NOTE -> note "rdclink" -> table -> modules, symbols, image, state
 *
 * Files get cut short and patched. So every position and distance is checked here, once, and no
 * later reader has to check anything. docs/formats.md gives the layout. */
#include "plan/table.h"

#include <string.h>

#include "abi/state.h"

static size_t segment_room(const struct address_space *space, uint64_t address,
                           const void **bytes) {
  for (size_t i = 0; i < space->segment_count; i++) {
    const Elf64_Phdr *segment = &space->segments[i];
    if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_R) ||
        address - segment->p_vaddr >= segment->p_filesz)
      continue;
    *bytes = space->at(space, segment, address);
    return *bytes ? segment->p_filesz - (address - segment->p_vaddr) : 0;
  }
  return 0;
}

/* patchelf can leave a note across the border of two segments. */
size_t space_room(const struct address_space *space, uint64_t address, const void **bytes) {
  size_t room = segment_room(space, address, bytes);
  const void *next;
  for (size_t more; room && (more = segment_room(space, address + room, &next)); room += more)
    if (next != (const char *)*bytes + room) break;
  return room;
}

struct rdclink_identity table_identity(const struct rdclink_table *table,
                                       const struct rdclink_table_v2 *v2) {
  return v2 ? v2->identity : (struct rdclink_identity){table->code_hash, table->reference_hash};
}

typedef void distance_visitor(void *context, const rdclink_distance *field, size_t target_size);

static void visit_distances(const struct rdclink_table *table, const struct rdclink_table_v2 *v2,
                            distance_visitor *visit, void *context) {
  enum { FATBIN_HEAD = 16 };
  const struct rdclink_module *modules = table_part(table, table->modules.first);
  const struct rdclink_image *image = table_part(table, table->image);
  const struct rdclink_code *code = v2 ? table_part(table, v2->code) : NULL;
  visit(context, &table->state,
        v2 ? offsetof(struct rdclink_state, exposed) : offsetof(struct rdclink_state, size));
  if (v2) visit(context, &v2->hosts, v2->host_count * sizeof(void *));
  for (uint32_t i = 0; i < table->modules.count; i++) {
    visit(context, &modules[i].wrapper, sizeof(struct fatbin_wrapper));
    visit(context, &modules[i].copy, FATBIN_HEAD);
    if (code) visit(context, &code[i].variant, FATBIN_HEAD);
  }
  if (!image) return;
  const rdclink_distance *sources = table_part(table, image->sources.first);
  visit(context, &image->fatbin, FATBIN_HEAD);
  for (uint32_t i = 0; i < image->sources.count; i++) visit(context, &sources[i], FATBIN_HEAD);
}

struct summing {
  const char *start;
  uint64_t sum;
};

static uint64_t word_term(const struct summing *summing, const void *place) {
  uint64_t word;
  memcpy(&word, place, sizeof word);
  word = (word + (uint64_t)((const char *)place - summing->start)) * 0x9e3779b97f4a7c15U;
  return word ^ word >> 32;
}

static void leave_out(void *context, const rdclink_distance *field, size_t target_size) {
  (void)target_size;
  ((struct summing *)context)->sum -= word_term(context, field);
}

uint64_t table_checksum(const struct rdclink_table_v2 *table) {
  struct summing summing = {(const char *)table, 0};
  for (size_t at = 0; at + 8 <= table->base.size; at += 8)
    summing.sum += word_term(&summing, summing.start + at);
  summing.sum -= word_term(&summing, &table->checksum);
  visit_distances(&table->base, table, leave_out, &summing);
  return summing.sum;
}

/* A part of a table: `count` items of `size` bytes. */
struct extent {
  rdclink_position first;
  uint64_t count;
  size_t size;
};

static bool holds_all(const struct rdclink_table *table, const struct extent *extents) {
  for (const struct extent *each = extents; each->size; each++) {
    const bool is_aligned = each->first && each->first % (each->size % 8 ? 4 : 8) == 0;
    if (each->count && (!is_aligned || each->first + each->count * each->size > table->size))
      return false;
  }
  return true;
}
#define HOLDS(table, ...) holds_all(table, (const struct extent[]){__VA_ARGS__, {0}})
#define EXTENT(array, type) \
  { (array).first, (array).count, sizeof(type) }

static bool holds_string(const struct rdclink_table *table, rdclink_position position,
                         bool required) {
  if (!position) return !required;
  return position < table->size && memchr(table_part(table, position), 0, table->size - position);
}

static bool image_is_sound(const struct rdclink_table *table) {
  const struct rdclink_image *image = table_part(table, table->image);
  if (!image->fatbin ||
      !HOLDS(table, EXTENT(image->libraries, struct rdclink_library),
             EXTENT(image->sources, rdclink_distance), EXTENT(image->dropped, rdclink_position)))
    return false;
  const struct rdclink_library *libraries = table_part(table, image->libraries.first);
  const rdclink_position *dropped = table_part(table, image->dropped.first);
  for (uint32_t i = 0; i < image->libraries.count; i++)
    if (!holds_string(table, libraries[i].name, true) ||
        !holds_string(table, libraries[i].file, false))
      return false;
  for (uint32_t i = 0; i < image->dropped.count; i++)
    if (!holds_string(table, dropped[i], true)) return false;
  return true;
}

static bool base_is_sound(const struct rdclink_table *table) {
  if (!holds_string(table, table->name, false) || !holds_string(table, table->group, false))
    return false;
  if (!table->state || !HOLDS(table, EXTENT(table->modules, struct rdclink_module))) return false;
  const struct rdclink_module *modules = table_part(table, table->modules.first);
  for (uint32_t i = 0; i < table->modules.count; i++)
    if (!holds_string(table, modules[i].id, true) ||
        !holds_string(table, modules[i].library, modules[i].flags & RDCLINK_MODULE_FOREIGN))
      return false;
  return table->image ? image_is_sound(table) : !(table->flags & RDCLINK_TABLE_GROUP);
}

static bool code_is_sound(const struct rdclink_table_v2 *v2, const struct rdclink_code *code) {
  const struct rdclink_symbol *symbols = table_part(&v2->base, v2->symbols.first);
  const uint32_t *uses = table_part(&v2->base, v2->uses.first);
  if ((uint64_t)code->first_symbol + code->symbol_count > v2->symbols.count) return false;
  for (uint32_t i = code->first_symbol; i < code->first_symbol + code->symbol_count; i++) {
    const uint32_t end = table_uses_end(v2, i), flags = symbols[i].flags;
    const bool needs_name = flags & (RDCLINK_SYMBOL_STATE | RDCLINK_SYMBOL_IMPORT);
    if (end > v2->uses.count || !holds_string(&v2->base, symbols[i].name, needs_name)) return false;
    if ((flags & RDCLINK_SYMBOL_STATE) && symbols[i].detail > v2->host_count) return false;
    for (uint32_t use = symbols[i].first_use; use < end; use++)
      if (uses[use] - code->first_symbol >= code->symbol_count) return false;
  }
  return true;
}

static bool extension_is_sound(const struct rdclink_table_v2 *v2) {
  const struct rdclink_table *table = &v2->base;
  const struct rdclink_image *image = table_part(table, table->image);
  if (!HOLDS(table, {v2->code, table->modules.count, sizeof(struct rdclink_code)},
             {v2->identities, image ? image->libraries.count : 0, sizeof(struct rdclink_identity)},
             {v2->weak_sizes, v2->weak_sizes ? v2->symbols.count : 0, sizeof(uint32_t)},
             EXTENT(v2->symbols, struct rdclink_symbol), EXTENT(v2->uses, uint32_t),
             EXTENT(v2->wanted, struct rdclink_wanted)))
    return false;
  if ((v2->host_count && !v2->hosts) || table_checksum(v2) != v2->checksum) return false;
  const struct rdclink_code *code = table_part(table, v2->code);
  const struct rdclink_wanted *wanted = table_part(table, v2->wanted.first);
  for (uint32_t i = 0; i < table->modules.count; i++)
    if (!code_is_sound(v2, &code[i])) return false;
  for (uint32_t i = 0; i < v2->wanted.count; i++)
    if (!holds_string(table, wanted[i].file, true)) return false;
  return true;
}

struct ranging {
  const struct address_space *space;
  uint64_t offset; /* from a pointer into the table to its address */
  bool sound;
};

static void check_range(void *context, const rdclink_distance *field, size_t target_size) {
  struct ranging *ranging = context;
  const uint64_t target = (uintptr_t)field + ranging->offset + (uint64_t)*field;
  const void *bytes;
  if (!*field) return;
  if (target % 8 || !target_size || space_room(ranging->space, target, &bytes) < target_size)
    ranging->sound = false;
}

static bool is_newer(struct table_search *search, const char *part, uint32_t version) {
  enum { LARGEST_PLAUSIBLE = 255 };
  if (version > 1 && version <= LARGEST_PLAUSIBLE) {
    search->newer_part = part;
    search->newer_version = version;
  }
  return version != 1;
}

static void check_table(const struct address_space *space, struct table_search *search) {
  const void *bytes = NULL;
  const size_t room = space_room(space, search->address, &bytes);
  const size_t least =
      search->version == 1 ? sizeof(struct rdclink_table) : sizeof(struct rdclink_table_v2);
  if (room < least || (uintptr_t)bytes % 8) return;
  const struct rdclink_table *table = bytes;
  const struct rdclink_table_v2 *v2 = search->version == 1 ? NULL : bytes;
  if (is_newer(search, "table", table->version) || table->size < least || table->size > room)
    return;
  if (!HOLDS(table, {table->image, table->image != 0, sizeof(struct rdclink_image)})) return;
  const struct rdclink_image *image = table_part(table, table->image);
  if (image && is_newer(search, "image", image->version)) return;
  if (!base_is_sound(table) || (v2 && !extension_is_sound(v2))) return;
  struct ranging ranging = {space, search->address - (uintptr_t)table, true};
  visit_distances(table, v2, check_range, &ranging);
  if (ranging.sound) search->table = table;
}

/* To make room in a program that has a fixed address, patchelf moves the ELF header down. */
static uint64_t locate_from_header(const struct address_space *space,
                                   const struct rdclink_note_v2 *note) {
  enum { STEP = 4096, FARTHEST = 16 << 20 };
  uint64_t to_table, to_header, lowest = UINT64_MAX;
  memcpy(&to_table, note->to_table, sizeof to_table);
  memcpy(&to_header, note->to_elf_header, sizeof to_header);
  for (size_t i = 0; i < space->segment_count; i++)
    if (space->segments[i].p_type == PT_LOAD && space->segments[i].p_vaddr < lowest)
      lowest = space->segments[i].p_vaddr;
  const uint64_t first = lowest / STEP * STEP + to_table - (to_header + sizeof to_table);
  for (uint64_t moved = 0; moved < FARTHEST; moved += STEP) {
    const void *bytes;
    if (space_room(space, first + moved + offsetof(struct rdclink_table_v2, checksum), &bytes) >=
            sizeof note->checksum &&
        !memcmp(bytes, note->checksum, sizeof note->checksum))
      return first + moved;
  }
  return first;
}

static bool read_note(const struct address_space *space, struct table_search *search,
                      uint64_t address, size_t room) {
  if (room >= sizeof rdclink_note_v2 &&
      !memcmp(search->note, &rdclink_note_v2, RDCLINK_NOTE_HEAD)) {
    struct rdclink_note_v2 note;
    memcpy(&note, search->note, sizeof note);
    search->version = RDCLINK_TABLE_VERSION_2;
    search->address = locate_from_header(space, &note);
    search->offset += sizeof note;
    return true;
  }
  if (memcmp(search->note, &rdclink_note, RDCLINK_NOTE_HEAD) != 0) return false;
  memcpy(&search->address, search->note + RDCLINK_NOTE_HEAD, sizeof search->address);
  search->version = RDCLINK_TABLE_VERSION;
  search->address += address + RDCLINK_NOTE_HEAD;
  search->offset += sizeof rdclink_note;
  return true;
}

bool table_search_note(const struct address_space *space, struct table_search *search) {
  *search = (struct table_search){.segment = search->segment, .offset = search->offset};
  for (; search->segment < space->segment_count; search->segment++, search->offset = 0) {
    const Elf64_Phdr *segment = &space->segments[search->segment];
    const void *notes = NULL;
    size_t size = segment->p_type == PT_NOTE ? space_room(space, segment->p_vaddr, &notes) : 0;
    if (size > segment->p_filesz) size = segment->p_filesz;
    for (; notes && search->offset + sizeof rdclink_note <= size; search->offset += 4) {
      search->note = (const uint8_t *)notes + search->offset;
      if (read_note(space, search, segment->p_vaddr + search->offset, size - search->offset))
        return true;
    }
  }
  return false;
}

bool table_search_next(const struct address_space *space, struct table_search *search) {
  if (!table_search_note(space, search)) return false;
  check_table(space, search);
  return true;
}
