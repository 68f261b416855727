/* Code that is compiled at run time is a guest of a library that was linked with --jit. It is
 * linked with the library's device code, and bound to the variables in use, much as a late link is.
 */
#include "plan/draft.h"
#include "runtime/runtime.h"

static struct rdclink_late *guest_host;

/* Only in a constructor is it safe to look at the other binaries. */
void guests_prepare(void) {
  struct rdclink_process *process = rdclink_own_state.process;
  state_array pins = {0};
  process_lock(process);
  struct walk walk = {.graph = survey_process(process, false)};
  struct node *own = NULL;
  EACH (node, walk.graph->nodes)
    if (loaded_of(*node)->v2 == &rdclink_own_state) own = *node;
  if (own) walk_offer(&walk, own);
  struct planned_link link = {.modules = walk.modules, .bindings = walk.variables};
  bool possible = own != NULL;
  EACH (variable, walk.variables) {
    possible &= variable->symbol != WHOLE &&
                (variable->node->link || (place_code(*variable)->flags & RDCLINK_CODE_BORROWED));
    link.uses_variants |= possible && (place_symbol(*variable)->flags & RDCLINK_SYMBOL_CONSTANT);
  }
  EACH (module, walk.modules)
    possible &= !link.uses_variants ||
                !(place_code(*module)->flags & RDCLINK_CODE_SHARES_CONSTANTS) ||
                place_code(*module)->variant;
  if (possible) {
    struct draft draft = {.graph = walk.graph, .walk = &walk};
    EACH (module, walk.modules) draft_add(&draft, *module);
    link.modules = draft.modules;
    guest_host = late_link_make(walk.graph, &link, own);
    draft_free(&draft);
    keep_loaded(own, &pins);
    EACH (variable, walk.variables) keep_loaded(variable->node, &pins);
  }
  walk_free(&walk);
  if (process->planner != &rdclink_own_state) survey_forget();
  process_unlock(process);
  EACH (state, pins) (*state)->pin();
  RELEASE(pins);
}

int rdclink_load_guest(const void *code, size_t size, void **module) {
  enum { CUDA_ERROR_NOT_SUPPORTED = 801 };
  if (guest_host) return late_load_guest(guest_host, code, size, module);
  message_print("%s cannot lend its device variables: it or a dependency has no link, a table of "
                "version 1, only LTO IR, or a __constant__ with no PTX",
                object_name_of(&rdclink_own_state));
  return CUDA_ERROR_NOT_SUPPORTED;
}
