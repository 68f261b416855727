/* Two libraries in one link may both hold a kernel, from a template or a static library. The link
 * has it once, but each library has a host address for it. Asked which kernel a graph's node has,
 * cudart answers with one of those, and the other library would not know it for its own. */
#include "runtime/core/kernel_copies.h"

#include <string.h>

#include "plan/array.h"

static struct own_kernel {
  word host;
  const char *name;
  struct own_kernel *next;
} * _Atomic own_kernels;

void kernel_copies_note(word host, const char *name) {
  if (own_is_alone) return;
  struct own_kernel *kernel = zeroed(1, sizeof *kernel);
  *kernel = (struct own_kernel){host, name, own_kernels};
  own_kernels = kernel;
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
  for (const struct own_kernel *each = own_kernels; each; each = each->next)
    if (!strcmp(each->name, name) && function_of(each->host) == function_of(host))
      return each->host;
  return host;
}

void kernel_copies_forget(void) {
  for (struct own_kernel *each = atomic_exchange(&own_kernels, NULL), *next; each; each = next) {
    next = each->next;
    free(each);
  }
}
