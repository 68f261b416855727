/* Reads the loader's list of objects. The callbacks of dl_iterate_phdr run under the loader's lock
 * and also see objects that are not yet relocated, so they only read memory. */
#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/process.h"

const char *name_of_file(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

uint64_t name_hash(const char *path) {
  uint64_t hash = 0xcbf29ce484222325U; /* FNV-1a */
  for (const char *c = name_of_file(path); *c; c++) hash = (hash ^ (uint8_t)*c) * 0x100000001b3U;
  return hash;
}

static const char *segment_start(const struct dl_phdr_info *object, const Elf64_Phdr *segment) {
  return (const char *)(object->dlpi_addr + segment->p_vaddr);
}

/* The table after the first `skip` ones of an object, or NULL. */
static const struct rdclink_table *object_table(const struct dl_phdr_info *object, size_t skip) {
  for (size_t i = 0; i < object->dlpi_phnum; i++) {
    const Elf64_Phdr *segment = &object->dlpi_phdr[i];
    if (segment->p_type != PT_NOTE) continue;
    const char *notes = segment_start(object, segment);
    for (size_t at = 0; at + sizeof(struct rdclink_note) <= segment->p_memsz; at += 4) {
      if (memcmp(notes + at, &rdclink_note, RDCLINK_NOTE_HEAD) != 0 || skip--) continue;
      rdclink_distance distance;
      memcpy(&distance, notes + at + RDCLINK_NOTE_HEAD, sizeof distance);
      return (const void *)((uintptr_t)notes + at + RDCLINK_NOTE_HEAD + (uintptr_t)distance);
    }
  }
  return NULL;
}

static bool table_is_readable(const struct rdclink_table *table) {
  if (table->version != RDCLINK_TABLE_VERSION) return false;
  const struct rdclink_image *image = table_part(table, table->image);
  return !image || image->version == RDCLINK_IMAGE_VERSION;
}

static struct rdclink_state *live_state(const struct rdclink_table *table) {
  struct rdclink_state *state = distance_follow(&table->state);
  return state->self == state && state->cudart && !(state->status & RDCLINK_CLOSED) ? state : NULL;
}

static int find_lock(struct dl_phdr_info *object, size_t size, void *result) {
  (void)size;
  const struct rdclink_table *table = object_table(object, 0);
  if (!table || table->version != RDCLINK_TABLE_VERSION) return 0;
  *(atomic_uint **)result = &((struct rdclink_state *)distance_follow(&table->state))->lock;
  return 1;
}

/* dlopen and dlclose already exclude each other. What they do not exclude is the start-up of the
 * program, and then the first table is one that is never unloaded. */
atomic_uint *process_lock(void) {
  static atomic_uint unshared;
  atomic_uint *lock = &unshared;
  dl_iterate_phdr(find_lock, &lock);
  while (atomic_exchange(lock, 1)) sched_yield();
  return lock;
}

void process_unlock(atomic_uint *lock) { atomic_store(lock, 0); }

static int search_program(struct dl_phdr_info *object, size_t size, void *wanted) {
  (void)size;
  const struct rdclink_table *table;
  for (size_t i = 0; (table = object_table(object, i)); i++)
    if (table == wanted) return 1;
  return -1;
}

bool process_is_program(const struct rdclink_table *table) {
  return dl_iterate_phdr(search_program, (void *)(uintptr_t)table) == 1;
}

struct dynamic_section {
  const Elf64_Dyn *entries;
  const char *strings, *soname;
};

static struct dynamic_section object_dynamic(const struct dl_phdr_info *object) {
  static const Elf64_Dyn none = {DT_NULL, {0}};
  struct dynamic_section dynamic = {&none, NULL, NULL};
  for (size_t i = 0; i < object->dlpi_phnum; i++)
    if (object->dlpi_phdr[i].p_type == PT_DYNAMIC)
      dynamic.entries = (const void *)segment_start(object, &object->dlpi_phdr[i]);
  const Elf64_Dyn *soname = NULL;
  for (const Elf64_Dyn *entry = dynamic.entries; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag == DT_SONAME) soname = entry;
    if (entry->d_tag != DT_STRTAB) continue;
    /* The loader adds the base in place, unless the section is read-only. */
    const uintptr_t address = entry->d_un.d_ptr;
    dynamic.strings =
        (const char *)(address + (address < object->dlpi_addr ? object->dlpi_addr : 0));
  }
  if (!dynamic.strings) dynamic.entries = &none;
  dynamic.soname =
      soname && dynamic.strings ? dynamic.strings + soname->d_un.d_val : object->dlpi_name;
  return dynamic;
}

/* Past the capacities this only counts. */
static void add_node(struct process *process, struct node node, struct dynamic_section dynamic) {
  struct node *slot = NULL;
  if (process->node_count < process->node_capacity) {
    slot = &process->nodes[process->node_count];
    *slot = node;
  }
  process->node_count++;
  for (const Elf64_Dyn *entry = dynamic.entries; entry->d_tag != DT_NULL; entry++) {
    if (entry->d_tag != DT_NEEDED) continue;
    if (process->edge_count < process->edge_capacity)
      process->edges[process->edge_count] =
          (struct edge){.user = slot, .name = name_hash(dynamic.strings + entry->d_un.d_val)};
    process->edge_count++;
  }
}

static int add_object(struct dl_phdr_info *object, size_t size, void *data) {
  (void)size;
  struct process *process = data;
  const struct dynamic_section dynamic = object_dynamic(object);
  const unsigned marks = process->node_count ? 0 : MARK_PROGRAM | MARK_PERMANENT;
  for (size_t i = 0;; i++) {
    const struct rdclink_table *table = object_table(object, i);
    if (i && !table) return 0;
    struct node node = {.path = object->dlpi_name, .marks = marks};
    if (!i) {
      node.names[0] = name_hash(dynamic.soname);
      node.names[1] = name_hash(object->dlpi_name);
    }
    if (table && !table_is_readable(table))
      node.marks |= MARK_NEWER;
    else if (table)
      node.state = live_state(table);
    if (node.state) node.table = table;
    add_node(process, node, dynamic);
  }
}

bool process_scan(struct process *process) {
  *process = (struct process){0};
  for (;;) {
    dl_iterate_phdr(add_object, process);
    const size_t nodes = process->node_count, edges = process->edge_count;
    if (nodes <= process->node_capacity && edges <= process->edge_capacity) return true;
    process_free(process);
    process->nodes = calloc(nodes + 1, sizeof *process->nodes);
    process->edges = calloc(edges + 1, sizeof *process->edges);
    if (!process->nodes || !process->edges) return false;
    process->node_capacity = nodes;
    process->edge_capacity = edges;
  }
}

void process_free(struct process *process) {
  free(process->nodes);
  free(process->edges);
  free((void *)process->by_name);
  *process = (struct process){0};
}

struct byte_search {
  uint64_t name, address;
  const void *bytes;
  size_t size;
  enum presence result;
};

static int search_object(struct dl_phdr_info *object, size_t size, void *data) {
  (void)size;
  struct byte_search *search = data;
  if (name_hash(object_dynamic(object).soname) != search->name) return 0;
  search->result = LIBRARY_DIFFERS;
  /* Searching pages the whole library in, so the old address is tried first. */
  for (int anywhere = 0; anywhere < 2; anywhere++) {
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
      const Elf64_Phdr *segment = &object->dlpi_phdr[i];
      if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_R)) continue;
      const uint64_t offset = anywhere ? 0 : search->address - segment->p_vaddr;
      if (offset > segment->p_filesz || segment->p_filesz - offset < search->size) continue;
      if (memmem(segment_start(object, segment) + offset,
                 anywhere ? segment->p_filesz : search->size, search->bytes, search->size)) {
        search->result = LIBRARY_MATCHES;
        return 1;
      }
    }
  }
  return 1;
}

enum presence process_find_bytes(const char *file, uint64_t address, const void *bytes,
                                 size_t size) {
  struct byte_search search = {name_hash(file), address, bytes, size, LIBRARY_ABSENT};
  dl_iterate_phdr(search_object, &search);
  return search.result;
}
