/* nvcc gives each module a constructor, which calls __cudaRegisterLinkedBinary_<id> with a function
 * that registers the module's kernels and variables under a handle of cudart's. We say that the
 * module arrives: all those names are aliases of rdclink_arrive.
 *
 * nvcc's own code waits for the last module of a link. Here each is registered as it arrives, since
 * the rest may be in a plugin that is never opened. The functions are kept, because a later plan
 * may give this binary another link, and then they all run again. */
#include "runtime/core/modules.h"

#include <sched.h>
#include <string.h>

#include "runtime/core/alias_names.h"
#include "runtime/core/link.h"
#include "runtime/core/loader.h"
#include "runtime/core/managed.h"
#include "runtime/core/symbols.h"

struct arrival {
  register_symbols_function *register_symbols;
  struct arrival *_Atomic next;
};

static struct arrival *_Atomic arrivals;
static struct arrival *_Atomic *arrivals_end = &arrivals;
static struct arrival *_Atomic *_Atomic unregistered = &arrivals;
static atomic_bool registering;
static uint32_t managed_awaited;
static const char *own_path;

bool module_has_managed(const struct rdclink_module *module) {
  return module && module->wrapper && (module->flags & RDCLINK_MODULE_MANAGED);
}

void modules_expect(void) {
  for (uint32_t i = 0; own_table_has(MANAGED) && i < own_module_count; i++)
    managed_awaited += module_has_managed(&own_modules[i]);
}

static int compare_id(const void *id, const void *module) {
  return strcmp(id, own_part(((const struct rdclink_module *)module)->id));
}

const struct rdclink_module *modules_find_special(const char *id) {
  if (!own_table_has(FOREIGN) && !own_table_has(MANAGED)) return NULL;
  return bsearch(id, own_modules, own_module_count, sizeof(struct rdclink_module), compare_id);
}

/* One thread at a time does this, and takes on what arrives meanwhile. */
static void *register_all(void *unused) {
  do {
    struct rdclink_link *link = rdclink_own_state.link;
    for (struct arrival *next; (next = *unregistered); unregistered = &next->next)
      next->register_symbols(link ? link_handle(link) : own_handle);
    if (link) link_announce(link);
    registering = false;
  } while (*unregistered && !atomic_exchange(&registering, true));
  return unused;
}

/* A library that is being opened has the loader's lock. A first launch in another thread may be
 * waiting for that with cudart's, which a registration needs. */
static bool may_deadlock(void) {
  if (own_is_alone) return false;
  return own_path && rdclink_own_state.process->may_load_compiler && stand_ins_work();
}

static void register_arrivals(void) {
  struct rdclink_link *link = rdclink_own_state.link;
  if (!*unregistered || (!link && !own_late)) return;
  /* With a static cudart, managed.c cannot mend a late managed variable, so none may be late. */
  if (managed_awaited && !stand_ins_work()) return;
  if (atomic_exchange(&registering, true)) return;
  if (!link || !may_deadlock()) {
    register_all(NULL);
  } else if (!loader_run_aside(register_all, NULL)) {
    /* That thread ends when dlopen has. Until then the link must stay as it is. */
    link->shared = true;
    link_count_as_used(link);
  }
}

void modules_add(register_symbols_function *register_symbols, const struct rdclink_module *module) {
  struct arrival *arrival = zeroed(1, sizeof *arrival);
  arrival->register_symbols = register_symbols;
  *arrivals_end = arrival;
  arrivals_end = &arrival->next;
  managed_awaited -= module_has_managed(module);
  register_arrivals();
}

void modules_attach(struct rdclink_link *link, const char *path) {
  rdclink_own_state.link = link;
  own_path = path;
  unregistered = &arrivals;
  register_arrivals();
}

void modules_forget(void) {
  while (arrivals) {
    struct arrival *done = arrivals;
    arrivals = done->next;
    free(done);
  }
  unregistered = arrivals_end = &arrivals;
}

const char *modules_path(void) { return own_path; }

void modules_fill_in_managed(void) {
  if (rdclink_own_state.link && !registering) managed_fill_in(rdclink_own_state.link);
}

void modules_finish(void) {
  while (registering) sched_yield();
}

const void *modules_fatbin(uint32_t index) {
  const struct fatbin_wrapper *wrapper = distance_follow(&own_modules[index].wrapper);
  return wrapper ? wrapper->fatbin : distance_follow(&own_modules[index].copy);
}

/* Each successor asks again for the same names, and cudart keeps every registration. */
static struct known_name {
  const char *name;
  const void *host;
  struct known_name *next;
} * _Atomic known_names;

static enum rdclink_lookup locate_in_link(struct rdclink_link *link, const char *name, size_t size,
                                          struct rdclink_location *location) {
  for (const struct known_name *each = known_names; each; each = each->next)
    if (!strcmp(each->name, name)) return symbol_locate(each->host, location);
  const enum rdclink_lookup result =
      symbol_locate_by_name(link_handle(link), link->lasting, name, size, location);
  struct known_name *known = zeroed(1, sizeof *known);
  *known = (struct known_name){name, location->host, known_names};
  while (!atomic_compare_exchange_weak(&known_names, &known->next, known)) continue;
  return result;
}

enum rdclink_lookup modules_locate(const char *name, size_t size,
                                   struct rdclink_location *location) {
  struct rdclink_late *late = own_late;
  if (late)
    return late->locate(late, alias_in_late(late, &rdclink_own_state, name), size, location);
  modules_finish();
  struct rdclink_link *link = rdclink_own_state.link;
  if (!link) return RDCLINK_FAILED;
  link_count_as_used(link);
  return locate_in_link(link, name, size, location);
}
