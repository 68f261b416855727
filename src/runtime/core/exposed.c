/* cudaMemcpyToSymbol(factor, ...) passes through a stand-in. A copy to the address that
 * cudaGetSymbolAddress gave for `factor` does not. Each binary lists such addresses, since a plugin
 * that is opened later may have to know whether it can hear of every write. */
#include "runtime/core/exposed.h"

#include "plan/array.h"
#include "runtime/core/object.h"

static bool has_exposed(struct rdclink_state *state, void *address) {
  for (const struct rdclink_exposure *each = state->exposed; each; each = each->next)
    if (each->address == address) return true;
  return false;
}

void exposed_add(void *address) {
  if (has_exposed(&rdclink_own_state, address)) return;
  struct rdclink_exposure *exposure = zeroed(1, sizeof *exposure);
  *exposure = (struct rdclink_exposure){address, rdclink_own_state.exposed};
  while (!atomic_compare_exchange_weak(&rdclink_own_state.exposed, &exposure->next, exposure))
    continue;
}

void exposed_forget(void) {
  struct rdclink_exposure *each = atomic_exchange(&rdclink_own_state.exposed, NULL);
  for (struct rdclink_exposure *next; each; each = next) {
    next = each->next;
    free(each);
  }
}

bool exposed_is_kept_by(const struct rdclink_state *state) {
  return state && rdclink_state_is_full(state) && state->can_bind();
}

bool exposed_by_any(const void *address) {
  return states_visit(has_exposed, (void *)(uintptr_t)address);
}
