/* Two libraries in one link may both hold a kernel, from a template or a static library. The link
 * has it once, but each library has a host address for it. Asked which kernel a graph's node has,
 * cudart answers with one of those, and the other library would not know it for its own. */
#include "runtime/core/kernel_copies.h"

#include <string.h>

#include "plan/array.h"

/* A successor finds in this list the kernels that it takes over. */
void kernel_copies_note(word host, const char *name) {
  if (own_is_alone) return;
  struct rdclink_kernel *kernel = zeroed(1, sizeof *kernel);
  *kernel = (struct rdclink_kernel){(const void *)host, name, rdclink_own_state.kernels};
  rdclink_own_state.kernels = kernel;
  struct rdclink_late *successor = rdclink_own_state.successor;
  if (successor && successor != rdclink_own_state.late)
    successor->take_over(successor, &rdclink_own_state, kernel);
}

static word function_of(word host) {
  word function = 0;
  CUDART_CALL(cudaGetFuncBySymbol, (word)&function, host);
  return function;
}

/* Names come first, since to ask for a function loads it. */
word kernel_copies_own(word host) {
  const char *name = NULL;
  if (own_is_alone || !rdclink_own_state.link || !rdclink_own_state.link->shared) return host;
  if ((int)CUDART_CALL(cudaFuncGetName, (word)&name, host) || !name) return host;
  for (const struct rdclink_kernel *each = rdclink_own_state.kernels; each; each = each->next)
    if (!strcmp(each->name, name) && function_of((word)each->host) == function_of(host))
      return (word)each->host;
  return host;
}

void kernel_copies_forget(void) {
  for (struct rdclink_kernel *each = atomic_exchange(&rdclink_own_state.kernels, NULL), *next; each;
       each = next) {
    next = each->next;
    free(each);
  }
}
