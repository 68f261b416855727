/* cudaMemcpyToSymbol(factor, ...) passes through a stand-in. A copy to the address that
 * cudaGetSymbolAddress gave for `factor` does not. Each binary lists such addresses, since a plugin
 * that is opened later may have to know whether it can hear of every write. */
#include "runtime/core/exposed.h"

#include "plan/array.h"
#include "runtime/core/object.h"

static bool has_exposed(const struct rdclink_state *state, const void *address) {
  for (const struct rdclink_exposure *each = state->exposed; each; each = each->next)
    if (each->address == address) return true;
  return false;
}

void exposed_add(const void *address) {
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

static bool has_list(const struct rdclink_state *state) {
  return state && state->size > offsetof(struct rdclink_state, exposed);
}

bool exposed_is_kept_by(const struct rdclink_state *state) {
  return has_list(state) && state->can_bind();
}

/* With no address, it looks for a write that was left to a stream. */
static bool search_exposure(const struct object *object, void *address) {
  for (struct table_search search = {0}; table_search_note(&object->space, &search);) {
    const struct rdclink_state *state = search.version == 1 ? NULL : object_state(object, &search);
    if (!has_list(state)) continue;
    if (address ? has_exposed(state, address) : state->status & RDCLINK_WROTE_ASYNC) return true;
  }
  return false;
}

bool exposed_by_any(const void *address) {
  return objects_visit(search_exposure, (void *)(uintptr_t)address);
}

bool exposed_has_async_writes(void) { return objects_visit(search_exposure, NULL); }
