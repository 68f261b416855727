/* The registration code must see all the libraries of one dlopen when the first of them starts, and
 * dlsym finds only what they export. So it reads the loaded files where they lie, through
 * dl_iterate_phdr: their segments, dynamic sections and notes.
 *
 * That list also has files that another thread is still loading. Their pointers are not relocated
 * yet, so a state counts only once it points to itself. */
#include "runtime/core/object.h"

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

const Elf64_Sym *object_definition(const struct object *object, uint64_t key) {
  const Elf64_Sym *symbols;
  for (size_t i = object_symbols(object, &symbols); i-- > 1;)
    if (symbols[i].st_shndx != SHN_UNDEF &&
        rdclink_key(object->strings + symbols[i].st_name) == key)
      return &symbols[i];
  return NULL;
}

bool object_has_copy_at(const struct object *object, uintptr_t address) {
  const Elf64_Rela *relocations = dynamic_pointer(object, DT_RELA);
  size_t count = 0;
  for (const Elf64_Dyn *entry = object->dynamic; entry->d_tag != DT_NULL; entry++)
    if (entry->d_tag == DT_RELASZ) count = entry->d_un.d_val / sizeof *relocations;
  for (size_t i = 0; relocations && i < count; i++) {
    const uint64_t type = ELF64_R_TYPE(relocations[i].r_info);
    const bool is_copy = type == R_X86_64_COPY || type == R_AARCH64_COPY;
    if (is_copy && object->base + relocations[i].r_offset == address) return true;
  }
  return false;
}

struct rdclink_state *object_state(const struct object *object, const struct table_search *search) {
  const uint64_t field = search->address + offsetof(struct rdclink_table, state);
  const size_t size = search->version == 1 ? offsetof(struct rdclink_state, size)
                                           : offsetof(struct rdclink_state, exposed);
  const void *bytes;
  if (field % 8 || space_room(&object->space, field, &bytes) < sizeof(rdclink_distance))
    return NULL;
  struct rdclink_state *state = distance_follow(bytes);
  if ((uintptr_t)state % 8 ||
      space_room(&object->space, (uintptr_t)state - object->base, &bytes) < size)
    return NULL;
  return state->self == state && state->cudart && !(state->life & RDCLINK_CLOSED) ? state : NULL;
}

struct visit {
  object_visitor *visit;
  void *context;
};

static int visit_object(struct dl_phdr_info *info, size_t size, void *data) {
  (void)size;
  const struct visit *visit = data;
  const struct object object = object_describe(info);
  return visit->visit(&object, visit->context);
}

bool objects_visit(object_visitor *visit, void *context) {
  return dl_iterate_phdr(visit_object, &(struct visit){visit, context});
}

struct state_visit {
  state_visitor *visit;
  void *context;
};

static bool visit_states(const struct object *object, void *data) {
  const struct state_visit *visit = data;
  for (struct table_search search = {0}; table_search_note(&object->space, &search);) {
    struct rdclink_state *state = search.version == 1 ? NULL : object_state(object, &search);
    if (state && rdclink_state_is_full(state) && visit->visit(state, visit->context)) return true;
  }
  return false;
}

bool states_visit(state_visitor *visit, void *context) {
  return objects_visit(visit_states, &(struct state_visit){visit, context});
}

struct owner_search {
  const void *address;
  struct object object;
};

static bool object_holds(const struct object *object, const void *address) {
  for (size_t i = 0; i < object->space.segment_count; i++) {
    const Elf64_Phdr *segment = &object->space.segments[i];
    const uintptr_t offset = (uintptr_t)address - object->base - segment->p_vaddr;
    if (segment->p_type == PT_LOAD && offset < segment->p_memsz) return true;
  }
  return false;
}

static bool search_owner(const struct object *object, void *data) {
  struct owner_search *search = data;
  search->object = *object;
  return object_holds(object, search->address);
}

struct object object_holding(const void *address) {
  struct owner_search search = {.address = address};
  objects_visit(search_owner, &search);
  return search.object;
}

const char *object_name_of(const void *address) {
  const char *path = object_holding(address).path;
  return path && *path ? path : "the program";
}

bool object_is_own(const void *address) {
  static struct object own;
  if (!own.path) own = object_holding(&rdclink_note);
  return object_holds(&own, address);
}
