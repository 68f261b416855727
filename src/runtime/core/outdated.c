/* A binary of release 1.0.0 brings its own planner, whose rules can split a variable in two. So no
 * link may have members of both kinds. To today's code such a binary is one without a table. To its
 * code today's binaries are too new, and it refuses to link over them: their notes see to that.
 *
 * Release 1.1.0 ran beside that code. Its binaries get the same note here, unless they have already
 * joined one of its links. Then they are left to it. */
#include "runtime/core/outdated.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void outdated_list_links(const struct object *object, outdated_links *links) {
  for (struct table_search search = {0}; table_search_note(&object->space, &search);) {
    const struct rdclink_state *state = search.version == 1 ? object_state(object, &search) : NULL;
    if (state && state->link) APPEND(*links, state->link);
  }
}

static void write_stop_note(const struct object *object, uintptr_t place) {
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
  memcpy((void *)place, &rdclink_note, sizeof rdclink_note);
  mprotect((void *)page, size, access);
}

bool outdated_check(const struct object *object, const struct table_search *search,
                    outdated_links links) {
  if (search->version == 1) return true;
  const struct rdclink_state *state = search->table ? object_state(object, search) : NULL;
  EACH (link, links)
    if (state && state->link == *link) return true;
  const uint8_t *stop = search->note + offsetof(struct rdclink_note_v2, stop);
  const bool is_library = *object->path;
  if (state && is_library && memcmp(stop, &rdclink_note, sizeof rdclink_note) != 0)
    write_stop_note(object, (uintptr_t)stop);
  return false;
}
