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

/* A variable that no link has yet must outlast the guest, so the library's late link gets it. */
static bool bind_guest(struct linked_code *code) {
  for (size_t i = 0; i < guest_host->plan.binding_count; i++) {
    const struct rdclink_binding *binding = &guest_host->plan.bindings[i];
    Elf64_Sym *symbol = linked_code_find(code, binding->name);
    if (!symbol) continue;
    struct rdclink_location location;
    enum rdclink_lookup result =
        late_locate_binding(guest_host, binding, symbol->st_size, &location);
    if (result == RDCLINK_ABSENT)
      result = guest_host->locate(guest_host, binding->name, symbol->st_size, &location);
    if (result != RDCLINK_FOUND) return false;
    linked_code_bind(code, symbol, binding->name, location.address);
  }
  return true;
}

ENTRY int rdclink_load_guest(const void *code, size_t size, void **module) {
  enum { INVALID_CONTEXT = 201, INVALID_SOURCE = 300, NOT_FOUND = 500 };
  if (!guest_host) {
    message_print("%s cannot lend its device variables: it or a dependency has no link, only LTO "
                  "IR, or a __constant__ with no PTX",
                  object_name_of(&rdclink_own_state));
    return CUDA_ERROR_NOT_SUPPORTED;
  }
  if (!driver_context_id()) return INVALID_CONTEXT;
  struct linked_code linked = driver_link(&guest_host->plan, code, size);
  if (!linked.fatbin) return INVALID_SOURCE;
  const int error = bind_guest(&linked) ? driver_load(&linked, module) : NOT_FOUND;
  RELEASE(linked.bound);
  free(linked.fatbin);
  return error;
}
