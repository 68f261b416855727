/* A library without a table cannot say that it has changed. So the table keeps a copy of each
 * module that it took from one, to compare with what that library has now. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/runtime.h"

/* What is known at run time about a foreign module. */
struct foreign_module {
  bool seen, changed;
  const void *fatbin; /* the new one; NULL if the module is gone */
};

static struct foreign_module *foreign_modules;

const void *module_fatbin(uint32_t index) {
  if (foreign_modules && foreign_modules[index].changed) return foreign_modules[index].fatbin;
  const struct fatbin_wrapper *wrapper = distance_follow(&own_modules()[index].wrapper);
  return wrapper ? wrapper->fatbin : distance_follow(&own_modules()[index].copy);
}

bool foreign_code_note(uint32_t index, const void *fatbin) {
  const struct rdclink_module *module = &own_modules()[index];
  struct rdclink_process *process = rdclink_own_state.process;
  process_lock(process);
  const void *known = module_fatbin(index);
  const bool changed = !fatbin || !known || fatbin_size(fatbin) != fatbin_size(known) ||
                       memcmp(fatbin, known, fatbin_size(known)) != 0;
  if (!foreign_modules)
    foreign_modules = calloc(rdclink_own_table.base.modules.count, sizeof *foreign_modules);
  if (foreign_modules && changed)
    foreign_modules[index] = (struct foreign_module){true, true, fatbin};
  if (foreign_modules) foreign_modules[index].seen = true;
  if (changed)
    rdclink_own_state.base.changed_library = table_part(&rdclink_own_table.base, module->library);
  process->changes += changed;
  process_unlock(process);
  return changed;
}

static const void *exported_fatbin(const char *id) {
  char *symbol;
  if (asprintf(&symbol, "__fatbinwrap%s", id) < 0) return NULL;
  const struct fatbin_wrapper *wrapper = system_symbol(RTLD_DEFAULT, symbol);
  free(symbol);
  return wrapper ? wrapper->fatbin : NULL;
}

/* The libraries have started, so a foreign module that has not arrived never will. */
bool foreign_code_complete(void) {
  const struct rdclink_table *table = &rdclink_own_table.base;
  bool changed = false;
  for (uint32_t i = 0; i < table->modules.count; i++) {
    const struct rdclink_module *module = &own_modules()[i];
    const void *copy = distance_follow(&module->copy);
    if (module->library && !(foreign_modules && foreign_modules[i].seen) &&
        object_find_bytes(table_part(table, module->library), module->address, copy,
                          fatbin_size(copy)) == LIBRARY_DIFFERS)
      changed |= foreign_code_note(i, exported_fatbin(table_part(table, module->id)));
  }
  return changed;
}

void foreign_code_forget(void) {
  free(foreign_modules);
  foreign_modules = NULL;
}
