/* CuPy compiles a kernel at run time, and that calls next_count() of libcounter.so. Linked with the
 * library's companion, it would count in a copy of the variable. So a library that is linked with
 * --jit takes such code as a guest: the driver links it with the library's device code, and the
 * result is bound to the variables in use, much as a late link is. */
#include "runtime/late/guest.h"

#include "plan/bind.h"
#include "runtime/core/carry_out.h"
#include "runtime/core/cudart.h"
#include "runtime/core/process.h"
#include "runtime/core/questions.h"
#include "runtime/core/survey.h"
#include "runtime/late/driver.h"
#include "runtime/late/instances.h"
#include "runtime/late/late_link.h"
#include "runtime/late/linker.h"
#include "runtime/late/uses.h"

static struct rdclink_late *guest_host;

void guests_prepare(void) {
  struct rdclink_process *process = rdclink_own_state.process;
  struct deferred deferred = {0};
  process_lock(process);
  struct load_graph *graph = survey_process(process);
  graph->has_become_global = questions_known_global;
  EACH (node, graph->nodes) {
    if (state_of(*node) != &rdclink_own_state) continue;
    struct reach reach = reach_of_offer(graph, *node);
    struct planned_link *link = bind_without_members(&reach, *node);
    reach_free(&reach);
    if (!link) continue;
    guest_host = carry_out_late(graph, link, *node, &deferred);
    planned_link_free(link);
  }
  if (process->planner != &rdclink_own_state) survey_forget();
  process_unlock(process);
  deferred_finish(&deferred);
}

struct guest_constant {
  const struct rdclink_binding *binding;
  const void *original;
};

/* What the driver's loader is told, and the constants that must be mirrored afterwards. */
struct guest {
  struct cubin cubin;
  ARRAY(const void *) names, addresses;
  ARRAY(struct guest_constant) constants;
};

/* A variable that no link has yet must outlast the guest, so the library's late link gets it. */
static bool bind_guest(struct guest *guest) {
  for (size_t i = 0; i < guest_host->plan.binding_count; i++) {
    const struct rdclink_binding *binding = &guest_host->plan.bindings[i];
    const struct cubin_variable variable = cubin_find(guest->cubin, binding->name);
    if (!variable.exists) continue;
    struct rdclink_location location;
    enum rdclink_lookup result = late_locate_binding(guest_host, binding, variable.size, &location);
    if (result == RDCLINK_ABSENT)
      result = guest_host->locate(guest_host, binding->name, variable.size, &location);
    if (result != RDCLINK_FOUND) return false;
    if (variable.is_constant) {
      APPEND(guest->constants, (struct guest_constant){binding, location.address});
      continue;
    }
    cubin_undefine(guest->cubin, binding->name);
    APPEND(guest->names, binding->name);
    APPEND(guest->addresses, location.address);
  }
  return true;
}

static int load_guest(const struct guest *guest, void **module) {
  int options[] = {17, 18, 19}; /* CU_JIT_GLOBAL_SYMBOL_NAMES, _ADDRESSES and _COUNT */
  void *values[] = {(void *)guest->names.items, (void *)guest->addresses.items,
                    (void *)guest->names.count};
  return DRIVER(cuModuleLoadDataEx, void **, const void *, unsigned, int *,
                void **)(module, guest->cubin.bytes, guest->names.count ? 3 : 0, options, values);
}

/* A guest's kernels are launched through the driver, so each write must refresh its mirrors. */
static bool mirror_constants(const struct guest *guest, void *module) {
  if (!guest->constants.count) return true;
  struct mirrors *mirrors = zeroed(1, sizeof *mirrors);
  EACH (each, guest->constants) {
    struct mirrored constant = {.from = each->original};
    if (!DRIVER(cuModuleGetGlobal_v2, void **, size_t *, void *,
                const char *)(&constant.to, &constant.size, module, each->binding->name))
      mirrors_add(mirrors, each->binding->name, each->binding, constant);
  }
  if (mirrors->constants.count) late_watch(guest_host, mirrors);
  return mirrors->constants.count == guest->constants.count &&
         mirrors_prepare(mirrors, USE(LETS_GO), guest_host->plan.name);
}

ENTRY int rdclink_load_guest(const void *code, size_t size, void **module) {
  enum { INVALID_CONTEXT = 201, INVALID_SOURCE = 300, NOT_FOUND = 500 };
  if (!guest_host) {
    message_print("%s cannot lend its device variables\n"
                  "  it or a dependency was refused, or has only LTO IR\n"
                  "  hint: `rdclink check` names a refusal. Compile LTO code for sm_XX too",
                  object_name_of(&rdclink_own_state));
    return CUDA_ERROR_NOT_SUPPORTED;
  }
  if (!driver_context_id(NULL)) return INVALID_CONTEXT;
  struct guest guest = {.cubin =
                            linker_link(&guest_host->plan, (struct extra_code){code, size, true})};
  if (!guest.cubin.bytes) return INVALID_SOURCE;
  int error = bind_guest(&guest) ? load_guest(&guest, module) : NOT_FOUND;
  if (!error && !mirror_constants(&guest, *module)) {
    DRIVER(cuModuleUnload, void *)(*module);
    error = CUDA_ERROR_NOT_SUPPORTED;
  }
  RELEASE(guest.names);
  RELEASE(guest.addresses);
  RELEASE(guest.constants);
  free(guest.cubin.bytes);
  return error;
}
