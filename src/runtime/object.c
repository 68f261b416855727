/* Reads loaded files where they lie. The loader may not have finished with them. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/system.h"

const char *name_of_file(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

static const void *loaded_at(const struct address_space *space, const Elf64_Phdr *segment,
                             uint64_t address) {
  (void)segment;
  return (const void *)(((const struct object *)space)->base + address);
}

/* The loader adds the base in place, unless the section is read-only. */
static const void *dynamic_pointer(const struct object *object, Elf64_Sxword tag) {
  for (const Elf64_Dyn *entry = object->dynamic; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == tag)
      return (const void *)(entry->d_un.d_ptr +
                            (entry->d_un.d_ptr < object->base ? object->base : 0));
  return NULL;
}

struct object object_describe(const struct dl_phdr_info *info) {
  static const Elf64_Dyn none = {DT_NULL, {0}};
  struct object object = {{info->dlpi_phdr, info->dlpi_phnum, loaded_at},
                          info->dlpi_addr,
                          info->dlpi_name,
                          &none,
                          NULL};
  for (size_t i = 0; i < info->dlpi_phnum; i++)
    if (info->dlpi_phdr[i].p_type == PT_DYNAMIC)
      object.dynamic = (const void *)(object.base + info->dlpi_phdr[i].p_vaddr);
  object.strings = dynamic_pointer(&object, DT_STRTAB);
  if (!object.strings) object.dynamic = &none;
  return object;
}

const char *object_soname(const struct object *object) {
  for (const Elf64_Dyn *entry = object->dynamic; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_SONAME) return object->strings + entry->d_un.d_val;
  return object->path;
}

/* Only a hash table tells the number. GNU's ends with the chain that its last bucket starts. */
size_t object_symbols(const struct object *object, const Elf64_Sym **symbols) {
  const uint32_t *classic = dynamic_pointer(object, DT_HASH),
                 *gnu = dynamic_pointer(object, DT_GNU_HASH);
  *symbols = dynamic_pointer(object, DT_SYMTAB);
  if (classic || !gnu) return classic ? classic[1] : 0;
  const uint32_t *buckets = gnu + 4 + 2 * (size_t)gnu[2], *chains = buckets + gnu[0];
  uint32_t last = 0;
  for (uint32_t i = gnu[0]; !last && i--;) last = buckets[i];
  if (last < gnu[1]) return gnu[1];
  while (!(chains[last - gnu[1]] & 1)) last++;
  return last + 1;
}

struct rdclink_state *object_state(const struct object *object, const struct table_search *search) {
  const uint64_t field = search->address + offsetof(struct rdclink_table, state);
  const size_t size =
      search->version == 1 ? sizeof(struct rdclink_state) : sizeof(struct rdclink_state_v2);
  const void *bytes;
  if (field % 8 || space_room(&object->space, field, &bytes) < sizeof(rdclink_distance))
    return NULL;
  struct rdclink_state *state = distance_follow(bytes);
  if ((uintptr_t)state % 8 ||
      space_room(&object->space, (uintptr_t)state - object->base, &bytes) < size)
    return NULL;
  return state->self == state && state->cudart && !(state->status & RDCLINK_CLOSED) ? state : NULL;
}

void object_show_to_version_1(const struct object *object, const struct table_search *search) {
  const uintptr_t place = (uintptr_t)search->note + offsetof(struct rdclink_note_v2, for_version_1);
  if (!memcmp((const void *)place, &rdclink_note, RDCLINK_NOTE_HEAD)) return;
  int access = PROT_READ;
  for (size_t i = 0; i < object->space.segment_count; i++) {
    const Elf64_Phdr *segment = &object->space.segments[i];
    if (segment->p_type != PT_LOAD || place - object->base - segment->p_vaddr >= segment->p_memsz)
      continue;
    access |=
        (segment->p_flags & PF_X ? PROT_EXEC : 0) | (segment->p_flags & PF_W ? PROT_WRITE : 0);
  }
  const uintptr_t page = place & -(uintptr_t)sysconf(_SC_PAGESIZE);
  const size_t size = place + sizeof rdclink_note - page;
  if (mprotect((void *)page, size, access | PROT_WRITE) != 0) return;
  const uintptr_t distance = (uintptr_t)search->table - (place + RDCLINK_NOTE_HEAD);
  memcpy((void *)(place + RDCLINK_NOTE_HEAD), &distance, sizeof distance);
  memcpy((void *)place, &rdclink_note, RDCLINK_NOTE_HEAD);
  mprotect((void *)page, size, access);
}

struct byte_search {
  const char *file;
  uint64_t address;
  const void *bytes;
  size_t size;
  enum presence result;
};

static int search_object(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct byte_search *search = data;
  const struct object object = object_describe(info);
  if (strcmp(name_of_file(object_soname(&object)), search->file) != 0) return 0;
  search->result = LIBRARY_MATCHES;
  /* Searching pages the whole library in, so the old address is tried first. */
  const void *bytes;
  if (space_room(&object.space, search->address, &bytes) >= search->size &&
      !memcmp(bytes, search->bytes, search->size))
    return 1;
  for (size_t i = 0; i < info->dlpi_phnum; i++) {
    const size_t room = info->dlpi_phdr[i].p_type == PT_LOAD
                            ? space_room(&object.space, info->dlpi_phdr[i].p_vaddr, &bytes)
                            : 0;
    if (room && memmem(bytes, room, search->bytes, search->size)) return 1;
  }
  search->result = LIBRARY_DIFFERS;
  return 1;
}

enum presence object_find_bytes(const char *file, uint64_t address, const void *bytes,
                                size_t size) {
  struct byte_search search = {name_of_file(file), address, bytes, size, LIBRARY_ABSENT};
  dl_iterate_phdr(search_object, &search);
  return search.result;
}

struct owner_search {
  const void *address;
  struct object object;
};

static bool object_holds(const struct object *object, const void *address) {
  const void *bytes;
  return space_room(&object->space, (uintptr_t)address - object->base, &bytes);
}

static int search_owner(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  struct owner_search *search = data;
  search->object = object_describe(info);
  return object_holds(&search->object, search->address);
}

static struct object owner_of(const void *address) {
  struct owner_search search = {.address = address};
  dl_iterate_phdr(search_owner, &search);
  return search.object;
}

const char *object_name_of(const void *address) {
  const char *path = owner_of(address).path;
  return path && *path ? path : "the program";
}

bool object_is_own(const void *address) {
  static struct object own;
  if (!own.path) own = owner_of(&rdclink_note);
  return object_holds(&own, address);
}
