/* This binary's own modules. nvcc gives each a constructor that calls
 * __cudaRegisterLinkedBinary_<id> with a function that registers the module's kernels and variables
 * under a cudart handle. All those symbols are aliases of rdclink_arrive. */
#include <stdlib.h>
#include <string.h>

#include "runtime/runtime.h"

struct arrival {
  register_symbols_function *register_symbols;
  struct arrival *next;
};

static struct arrival *arrivals, **arrivals_end = &arrivals, **unregistered = &arrivals;
static uint32_t managed_awaited;
static struct rdclink_link *refusal;
static const char *own_path;
static atomic_bool initializing, pinned;

/* Where managed.c cannot mend a late managed variable, none may be late. */
static bool must_wait(void) { return managed_awaited && !managed_calls_are_seen(); }

static void register_arrivals(void) {
  if (!*unregistered || must_wait()) return;
  for (; *unregistered; unregistered = &(*unregistered)->next)
    (*unregistered)->register_symbols(link_handle(rdclink_own_state.link));
  link_announce(rdclink_own_state.link);
}

static void attach(struct rdclink_link *link, const char *path) {
  rdclink_own_state.link = link;
  own_path = path;
  unregistered = &arrivals;
  register_arrivals();
}

/* cudart cannot unregister one module of a link. Opening a library whose turn has not come would
 * run its initializers too early, so such a one pins itself when it starts. */
static void pin(void) {
  if (!initializing) return;
  atomic_uint *lock = process_lock();
  const bool needed = own_path && rdclink_own_state.link && rdclink_own_state.link->shared;
  process_unlock(lock);
  if (needed && !atomic_exchange(&pinned, true))
    dlopen(own_path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

struct rdclink_state rdclink_own_state = {
    .self = &rdclink_own_state,
    .cudart = __cudaRegisterFatBinary,
    .attach = attach,
    .pin = pin,
    .fatbin = module_fatbin,
};

/* Runs at dlclose and at exit. Only a sole owner unregisters. */
static void depart(void) {
  atomic_uint *lock = process_lock();
  struct rdclink_link *link = rdclink_own_state.link;
  if (!link || (own_path && !link->shared)) {
    rdclink_own_state.status |= RDCLINK_CLOSED;
    rdclink_own_state.link = NULL;
    if (link) link_destroy(link);
    while (arrivals) {
      struct arrival *done = arrivals;
      arrivals = done->next;
      free(done);
    }
    arrivals_end = unregistered = &arrivals;
    if (refusal) link_destroy(refusal);
    refusal = NULL;
    sightings_forget();
  }
  process_unlock(lock);
}

static int compare_id(const void *id, const void *module) {
  return strcmp(id, table_part(&rdclink_own_table, ((const struct rdclink_module *)module)->id));
}

/* NULL, without a search, where no module needs more than the others. */
static const struct rdclink_module *special_module(const char *id) {
  if (!(rdclink_own_table.flags & (RDCLINK_TABLE_FOREIGN | RDCLINK_TABLE_MANAGED))) return NULL;
  return bsearch(id, own_modules(), rdclink_own_table.modules.count, sizeof(struct rdclink_module),
                 compare_id);
}

static bool is_awaited(const struct rdclink_module *module) {
  return module && module->wrapper && (module->flags & RDCLINK_MODULE_MANAGED);
}

bool refusal_owns(void **handle) { return refusal && handle == refusal->handle; }

/* Only a registration shows where the pointers to its managed variables are. */
static void register_refused(register_symbols_function *register_symbols) {
  const bool first = !refusal;
  if (first) refusal = link_create_empty();
  if (!refusal) return;
  register_symbols(link_handle(refusal));
  link_announce(refusal);
  if (first) atexit(depart);
}

void rdclink_arrive(register_symbols_function *register_symbols,
                    const struct fatbin_wrapper *wrapper, const char *id) {
  const struct rdclink_module *module = special_module(id);
  const bool changed = module && (module->flags & RDCLINK_MODULE_ADOPTED) &&
                       sighting_note((uint32_t)(module - own_modules()), wrapper->fatbin);
  if ((rdclink_own_state.status & RDCLINK_REFUSED) ||
      ((changed || !rdclink_own_state.link) && !settle(changed))) {
    if (is_awaited(module) && managed_calls_are_seen()) register_refused(register_symbols);
    return;
  }
  struct arrival *arrival = malloc(sizeof *arrival);
  if (!arrival) {
    message_print("out of memory");
    return;
  }
  *arrival = (struct arrival){register_symbols, NULL};
  atomic_uint *lock = process_lock();
  const bool first = !arrivals;
  *arrivals_end = arrival;
  arrivals_end = &arrival->next;
  managed_awaited -= is_awaited(module);
  register_arrivals();
  process_unlock(lock);
  managed_fill_in(rdclink_own_state.link);
  /* After cudart's own handlers, so that it runs before them. */
  if (first && own_path) atexit(depart);
}

__attribute__((constructor(101))) static void start(void) {
  initializing = true;
  pin();
  for (uint32_t i = 0;
       (rdclink_own_table.flags & RDCLINK_TABLE_MANAGED) && i < rdclink_own_table.modules.count;
       i++)
    managed_awaited += is_awaited(&own_modules()[i]);
  if (managed_awaited && managed_calls_are_seen()) managed_find_cudart();
  if (rdclink_own_table.flags & RDCLINK_TABLE_FOREIGN) sightings_complete();
}
