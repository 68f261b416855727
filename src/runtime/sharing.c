/* The top of the registration code in a binary that may share device code. Its life, in order:
 *
 *   start            before its other constructors. Has a plan made, unless one has placed it
 *   rdclink_arrive   once for each module, from nvcc's constructors; for clang's, from start
 *   the state        other binaries call its entry points, to move it or to bind its variables
 *   depart           at dlclose and at exit */
#include <unistd.h>

#include "runtime/core/exposed.h"
#include "runtime/core/foreign_code.h"
#include "runtime/core/kernel_copies.h"
#include "runtime/core/link.h"
#include "runtime/core/loader.h"
#include "runtime/core/message.h"
#include "runtime/core/modules.h"
#include "runtime/core/namesakes.h"
#include "runtime/core/offload.h"
#include "runtime/core/planning.h"
#include "runtime/core/process.h"
#include "runtime/core/survey.h"
#include "runtime/core/symbols.h"
#include "runtime/late/guest.h"
#include "runtime/late/holds.h"
#include "runtime/late/late_link.h"

const bool own_is_alone = false;
static atomic_bool has_started, is_pinned, is_closing;
static pid_t own_process_id;

static void attach_late(struct rdclink_late *late, const char *path) {
  rdclink_own_state.late = late;
  rdclink_own_state.life |= RDCLINK_REFUSED;
  modules_attach(NULL, path);
}

static bool must_stay(void) {
  const struct rdclink_link *link = rdclink_own_state.link;
  return link ? link->shared || !modules_path() : rdclink_own_state.late != NULL;
}

/* Opening a library whose turn has not come would run its initializers too early, so such a one
 * pins itself when it starts. */
static void pin(void) {
  if (!has_started || !modules_path() || !must_stay()) return;
  if (!atomic_exchange(&is_pinned, true))
    loader_open(modules_path(), RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

ENTRY struct rdclink_state rdclink_own_state = {
    .self = &rdclink_own_state,
    .cudart = __cudaRegisterFatBinary,
    .attach = modules_attach,
    .pin = pin,
    .fatbin = foreign_code_fatbin,
    .size = sizeof rdclink_own_state,
    .rank = 2, /* raise it in each release whose planner decides otherwise */
    .plan = plan_process,
    .open = loader_opens,
    .can_bind = stand_ins_work,
    .make_late = late_create,
    .attach_late = attach_late,
    .handle = link_handle,
    .destroy = link_destroy,
    .locate = modules_locate,
};

/* At dlclose this runs before the handlers of atexit, and at exit after them. */
__attribute__((destructor)) static void note_closing(void) { is_closing = true; }

/* Only a sole owner unregisters. A forked child exits without that, since a thread that it lacks
 * may hold cudart's lock. */
__attribute__((destructor(101))) static void depart(void) {
  static bool child_exits;
  struct rdclink_process *process = rdclink_own_state.process;
  child_exits |= !is_closing && getpid() != own_process_id;
  if (!process || must_stay() || child_exits) return;
  process_lock(process);
  struct rdclink_link *link = rdclink_own_state.link;
  rdclink_own_state.life |= RDCLINK_CLOSED;
  rdclink_own_state.link = NULL;
  if (link) link_destroy(link);
  modules_forget();
  free(atomic_exchange(&rdclink_own_state.complaint, NULL));
  foreign_code_forget();
  namesakes_forget();
  exposed_forget();
  holds_forget();
  kernel_copies_forget();
  survey_forget();
  process_leave();
}

/* A module of a library without a table can arrive before `start`. Returns whether this binary's
 * table can be trusted. */
static bool ensure_planned(void) {
  static bool tried;
  if (tried) return rdclink_own_state.status & RDCLINK_VERIFIED;
  tried = true;
  if (stand_ins_work()) cudart_prepare();
  if (rdclink_own_state.status & RDCLINK_VERIFIED) return true;
  process_join();
  plan_process(false);
  if (rdclink_own_state.status & RDCLINK_VERIFIED) return true;
  message_print("the kernels of %s will fail\n"
                "  its rdclink table is damaged, or its ELF notes were removed\n"
                "  hint: install it again, and do not strip its notes",
                object_name_of(&rdclink_own_state));
  return false;
}

static void plan_for_changed_library(void) {
  rdclink_own_state.status |= RDCLINK_CHANGED;
  plan_process(false);
}

/* Host code would crash on the null pointers of its managed variables, and only a registration
 * shows where those are. */
static void register_without_link(register_symbols_function *register_symbols,
                                  const struct fatbin_wrapper *wrapper) {
  if (rdclink_own_state.link || rdclink_own_state.late) return;
  if (stand_ins_work() && object_is_own(wrapper)) register_symbols(own_handle);
}

ENTRY void rdclink_arrive(register_symbols_function *register_symbols,
                          const struct fatbin_wrapper *wrapper, const char *id) {
  static bool departs_at_exit;
  if (!ensure_planned()) {
    register_without_link(register_symbols, wrapper);
    return;
  }
  struct rdclink_process *process = rdclink_own_state.process;
  if (!process) return; /* it has departed */
  const struct rdclink_module *module = modules_find_special(id);
  const bool is_adopted = module && (module->flags & RDCLINK_MODULE_ADOPTED);
  if (is_adopted && foreign_code_note((uint32_t)(module - own_modules), wrapper->fatbin))
    plan_for_changed_library();
  if (module_has_managed(module)) register_without_link(register_symbols, wrapper);
  process_lock(process);
  modules_add(register_symbols, module);
  process_unlock(process);
  pin();
  modules_fill_in_managed();
  /* After cudart's own handlers, so that it runs before them. */
  if (!departs_at_exit && modules_path()) atexit(depart);
  departs_at_exit = true;
}

__attribute__((constructor(101))) static void start(void) {
  has_started = true;
  own_process_id = getpid();
  if (!ensure_planned()) return;
  pin();
  modules_expect();
  if (own_table_has(FOREIGN) && foreign_code_complete()) plan_for_changed_library();
  if (rdclink_own_table.flags & RDCLINK_TABLE_JIT) guests_prepare();
  offload_arrive();
}
