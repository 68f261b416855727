/* Inside this binary, cudaLaunchKernel and the other functions of calls.h are rdclink's stand-ins.
 * To pass a call on, cudart's own function must be found as the loader would have bound it: in a
 * tracer that was preloaded, if there is one, but not in another cudart that came earlier. */
#include "runtime/core/cudart.h"

#include <stdio.h>
#include <string.h>

#include "runtime/core/loader.h"

int cudart_major(void) {
  int version = 0;
  cudaRuntimeGetVersion(&version);
  return version / 1000;
}

static void *find_function(const char *name) {
  static _Atomic enum { UNKNOWN, OWN_COMES_FIRST, OTHER_COMES_FIRST } order;
  if (order == UNKNOWN) {
    const word first = (word)loader_symbol(RTLD_DEFAULT, "cudaRuntimeGetVersion");
    order = first == (word)cudaRuntimeGetVersion ? OWN_COMES_FIRST : OTHER_COMES_FIRST;
  }
  if (order == OWN_COMES_FIRST) return loader_symbol(RTLD_DEFAULT, name);
  char version[32];
  snprintf(version, sizeof version, "libcudart.so.%d", cudart_major());
  return loader_versioned_symbol(name, version);
}

static word not_there(void) { return CUDA_ERROR_NOT_SUPPORTED; }

word cudart_function(enum call call) {
#define CALL_NAME(name, ...) #name "\0"
  static const char names[] = ROUTED_CALLS(CALL_NAME) REGISTERING_CALLS(CALL_NAME);
  static _Atomic word found[CALL_COUNT];
  if (found[call]) return found[call];
  const char *name = names;
  for (enum call i = 0; i < call; i++) name += strlen(name) + 1;
  const word function = (word)find_function(name);
  found[call] = function ? function : (word)not_there;
  return found[call];
}

word cudart_call(enum call call, const word *w) {
  return ((word(*)(WORDS_10(word)))cudart_function(call))(w[0], w[1], w[2], w[3], w[4], w[5], w[6],
                                                          w[7], w[8], w[9]);
}

void cudart_prepare(void) {
  for (enum call call = CALL___cudaRegisterFunction; call < CALL_COUNT; call++)
    cudart_function(call);
}
