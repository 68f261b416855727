/* A program's image may hold modules of libvendor.so, which was built without rdclink. If that
 * library is replaced, the image would run its old code, and it has no table that would show it.
 * So this binary's table keeps a copy of each such module, to compare with what is loaded now. */
#include "runtime/core/foreign_code.h"

#include <stdio.h>
#include <string.h>

#include "plan/graph.h"
#include "runtime/core/loader.h"
#include "runtime/core/modules.h"
#include "runtime/core/object.h"
#include "runtime/core/process.h"

/* One for each module of the table, or NULL. */
static struct foreign_module {
  bool seen, changed;
  const void *fatbin; /* the new one; NULL if the module is gone */
} * foreign_modules;

const void *foreign_code_fatbin(uint32_t index) {
  const bool changed = foreign_modules && foreign_modules[index].changed;
  return changed ? foreign_modules[index].fatbin : modules_fatbin(index);
}

static bool fatbins_equal(const void *one, const void *other) {
  if (!one || !other) return false;
  return fatbin_size(one) == fatbin_size(other) && !memcmp(one, other, fatbin_size(one));
}

bool foreign_code_note(uint32_t index, const void *fatbin) {
  struct rdclink_process *process = rdclink_own_state.process;
  process_lock(process);
  const bool changed = !fatbins_equal(fatbin, foreign_code_fatbin(index));
  if (!foreign_modules) foreign_modules = zeroed(own_module_count, sizeof *foreign_modules);
  foreign_modules[index].seen = true;
  if (changed) {
    foreign_modules[index] = (struct foreign_module){true, true, fatbin};
    rdclink_own_state.changed_library = own_part(own_modules[index].library);
    process->changes++;
  }
  process_unlock(process);
  return changed;
}

/* Whether this is the module's library, and no longer has the module's code. */
static bool has_lost_module(const struct object *object, void *record) {
  const struct rdclink_module *module = *(const struct rdclink_module **)record;
  if (strcmp(name_of_file(object_soname(object)), name_of_file(own_part(module->library))) != 0)
    return false;
  const void *copy = distance_follow(&module->copy), *bytes;
  const size_t size = fatbin_size(copy);
  /* Searching pages the whole library in, so the old address is tried first. */
  if (space_room(&object->space, module->address, &bytes) >= size && !memcmp(bytes, copy, size))
    return false;
  for (size_t i = 0; i < object->space.segment_count; i++) {
    const Elf64_Phdr *segment = &object->space.segments[i];
    const size_t room =
        segment->p_type == PT_LOAD ? space_room(&object->space, segment->p_vaddr, &bytes) : 0;
    if (room && memmem(bytes, room, copy, size)) return false;
  }
  return true;
}

static const void *exported_fatbin(const char *id) {
  char *symbol;
  if (asprintf(&symbol, "__fatbinwrap%s", id) < 0) return NULL;
  const struct fatbin_wrapper *wrapper = loader_symbol(RTLD_DEFAULT, symbol);
  free(symbol);
  return wrapper ? wrapper->fatbin : NULL;
}

/* The libraries have started, so a foreign module that has not arrived never will. */
bool foreign_code_complete(void) {
  bool changed = false;
  for (uint32_t i = 0; i < own_module_count; i++) {
    const struct rdclink_module *module = &own_modules[i];
    if (!module->library || (foreign_modules && foreign_modules[i].seen)) continue;
    if (objects_visit(has_lost_module, (void *)&module))
      changed |= foreign_code_note(i, exported_fatbin(own_part(module->id)));
  }
  return changed;
}

void foreign_code_forget(void) {
  free(foreign_modules);
  foreign_modules = NULL;
}
