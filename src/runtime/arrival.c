/* This binary's own modules. nvcc gives each a constructor that calls
 * __cudaRegisterLinkedBinary_<id> with a function that registers the module's kernels and variables
 * under a cudart handle. All those symbols are aliases of rdclink_arrive. */
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "runtime/runtime.h"

struct arrival {
  register_symbols_function *register_symbols;
  struct arrival *_Atomic next;
};

void *own_handle[1];
static struct arrival *_Atomic arrivals;
static struct arrival *_Atomic *arrivals_end = &arrivals,
                               *_Atomic *_Atomic unregistered = &arrivals;
static uint32_t managed_awaited;
static const char *own_path;
static atomic_bool initializing, pinned, registering, closing;
static pid_t own_process_id;

/* Where managed.c cannot mend a late managed variable, none may be late. */
static bool must_wait(void) { return managed_awaited && !stand_ins_work(); }

/* One thread at a time does this, and takes on what arrives meanwhile. */
static void *register_all(void *unused) {
  do {
    struct rdclink_link *link = rdclink_own_state.base.link;
    for (struct arrival *next; (next = *unregistered); unregistered = &next->next)
      next->register_symbols(link ? link_handle(link) : own_handle);
    if (link) handle_announce(link->handle, link->lasting);
    registering = false;
  } while (*unregistered && !atomic_exchange(&registering, true));
  return unused;
}

/* The first load-time link of a process opens the driver's compiler, with cudart's lock held. A
 * library that is being opened has the loader's lock, so it must be able to give up waiting. */
static void register_arrivals(void) {
  struct rdclink_link *link = rdclink_own_state.base.link;
  if (!*unregistered || !(link || rdclink_own_state.late) || must_wait() ||
      atomic_exchange(&registering, true))
    return;
  if (!link || !own_path || !rdclink_own_state.process->may_load_compiler || !stand_ins_work()) {
    register_all(NULL);
    return;
  }
  stand_ins_prepare();
  if (system_run_aside(register_all, NULL)) return;
  link->shared = true;
  link_count_as_used(link);
}

void arrivals_finish(void) {
  while (registering) sched_yield();
}

static void attach(struct rdclink_link *link, const char *path) {
  rdclink_own_state.base.link = link;
  own_path = path;
  unregistered = &arrivals;
  register_arrivals();
}

static void attach_late(struct rdclink_late *late, const char *path) {
  rdclink_own_state.late = late;
  rdclink_own_state.base.status |= RDCLINK_REFUSED;
  attach(NULL, path);
}

static bool must_stay(void) {
  const struct rdclink_link *link = rdclink_own_state.base.link;
  return rdclink_own_state.late || (link && (link->shared || !own_path));
}

/* cudart cannot unregister one module of a link. Opening a library whose turn has not come would
 * run its initializers too early, so such a one pins itself when it starts. */
static void pin(void) {
  if (initializing && own_path && must_stay() && !atomic_exchange(&pinned, true))
    system_open(own_path, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

static bool open_library(const char *file, int mode) { return system_open(file, mode); }

/* A library without a table registers with cudart itself. */
static bool can_bind(void) {
  for (uint32_t i = 0; (rdclink_own_table.base.flags & RDCLINK_TABLE_FOREIGN) &&
                       i < rdclink_own_table.base.modules.count;
       i++)
    if (own_modules()[i].flags & RDCLINK_MODULE_ADOPTED) return false;
  return stand_ins_work();
}

static enum rdclink_lookup locate(const char *name, size_t size,
                                  struct rdclink_location *location) {
  struct rdclink_late *late = rdclink_own_state.late;
  if (late) return late->locate(late, name, size, location);
  arrivals_finish();
  struct rdclink_link *link = rdclink_own_state.base.link;
  if (!link) return RDCLINK_FAILED;
  link_count_as_used(link);
  return handle_locate(link_handle(link), link->lasting, name, size, location);
}

struct rdclink_state_v2 rdclink_own_state = {
    .base = {.self = &rdclink_own_state.base,
             .cudart = __cudaRegisterFatBinary,
             .attach = attach,
             .pin = pin,
             .fatbin = module_fatbin},
    .size = sizeof rdclink_own_state,
    .rank = PLANNER_RANK,
    .plan = plan_process,
    .open = open_library,
    .can_bind = can_bind,
    .make_late = late_create,
    .attach_late = attach_late,
    .handle = link_handle,
    .destroy = link_destroy,
    .locate = locate,
};

/* At dlclose this runs before the handlers of atexit, and at exit after them. */
__attribute__((destructor)) static void note_closing(void) { closing = true; }

/* Runs at dlclose and at exit. Only a sole owner unregisters. A forked child exits without that,
 * since a thread that it lacks may hold cudart's lock. */
__attribute__((destructor(101))) static void depart(void) {
  static bool child_exits;
  struct rdclink_process *process = rdclink_own_state.process;
  child_exits |= !closing && getpid() != own_process_id;
  if (!process || must_stay() || child_exits) return;
  process_lock(process);
  struct rdclink_link *link = rdclink_own_state.base.link;
  rdclink_own_state.base.status |= RDCLINK_CLOSED;
  rdclink_own_state.base.link = NULL;
  if (link) link_destroy(link);
  while (arrivals) {
    struct arrival *done = arrivals;
    arrivals = done->next;
    free(done);
  }
  unregistered = arrivals_end = &arrivals;
  free(atomic_exchange(&rdclink_own_state.complaint, NULL));
  foreign_code_forget();
  process_leave();
}

/* Returns whether this binary's table can be trusted. */
static bool plan_once(bool early) {
  static bool tried;
  if (!tried && !(rdclink_own_state.status & RDCLINK_VERIFIED)) {
    tried = true;
    process_find();
    plan_process(early);
    if (!(rdclink_own_state.status & RDCLINK_VERIFIED))
      message_print("the kernels of %s will fail: its rdclink table is damaged, or its ELF notes "
                    "were removed",
                    object_name_of(&rdclink_own_state));
  }
  return rdclink_own_state.status & RDCLINK_VERIFIED;
}

static void plan_again(void) {
  rdclink_own_state.status |= RDCLINK_CHANGED;
  plan_process(false);
}

static int compare_id(const void *id, const void *module) {
  return strcmp(id,
                table_part(&rdclink_own_table.base, ((const struct rdclink_module *)module)->id));
}

/* NULL, without a search, where no module needs more than the others. */
static const struct rdclink_module *special_module(const char *id) {
  const struct rdclink_table *table = &rdclink_own_table.base;
  if (!(table->flags & (RDCLINK_TABLE_FOREIGN | RDCLINK_TABLE_MANAGED))) return NULL;
  return bsearch(id, own_modules(), table->modules.count, sizeof(struct rdclink_module),
                 compare_id);
}

static bool is_awaited(const struct rdclink_module *module) {
  return module && module->wrapper && (module->flags & RDCLINK_MODULE_MANAGED);
}

void rdclink_arrive(register_symbols_function *register_symbols,
                    const struct fatbin_wrapper *wrapper, const char *id) {
  const bool is_sound = plan_once(false);
  const struct rdclink_module *module = is_sound ? special_module(id) : NULL;
  if (module && (module->flags & RDCLINK_MODULE_ADOPTED) &&
      foreign_code_note((uint32_t)(module - own_modules()), wrapper->fatbin))
    plan_again();
  /* Only a registration shows where the pointers to its managed variables are. */
  if ((is_awaited(module) || !is_sound) && stand_ins_work() && !rdclink_own_state.base.link &&
      !rdclink_own_state.late && object_is_own(wrapper))
    register_symbols(own_handle);
  if (!is_sound || !rdclink_own_state.process) return;
  struct arrival *arrival = zeroed(1, sizeof *arrival);
  arrival->register_symbols = register_symbols;
  process_lock(rdclink_own_state.process);
  const bool first = !arrivals;
  *arrivals_end = arrival;
  arrivals_end = &arrival->next;
  managed_awaited -= is_awaited(module);
  register_arrivals();
  process_unlock(rdclink_own_state.process);
  pin();
  if (rdclink_own_state.base.link && !registering) managed_fill_in(rdclink_own_state.base.link);
  /* After cudart's own handlers, so that it runs before them. */
  if (first && own_path) atexit(depart);
}

void rdclink_start_early(int count, char **words, char **environment) {
  (void)count, (void)words;
  if (!environ) environ = environment;
  plan_once(true);
}

__attribute__((constructor(101))) static void start(void) {
  const struct rdclink_table *table = &rdclink_own_table.base;
  initializing = true;
  own_process_id = getpid();
  if (!plan_once(false)) return;
  pin();
  for (uint32_t i = 0; (table->flags & RDCLINK_TABLE_MANAGED) && i < table->modules.count; i++)
    managed_awaited += is_awaited(&own_modules()[i]);
  if ((table->flags & RDCLINK_TABLE_FOREIGN) && foreign_code_complete()) plan_again();
  if (rdclink_own_table.flags & RDCLINK_TABLE_JIT) guests_prepare();
}
