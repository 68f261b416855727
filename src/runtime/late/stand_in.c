/* cudart knows the kernels and variables of a late link only by their proxies, one for each
 * context. So rdclink gives these functions the names of cudart's, weak and hidden, and
 *
 *   cudaMemcpyToSymbol(count, ...)   becomes   cudaMemcpyToSymbol(the proxy of count, ...)
 *
 * A call that goes around them finds nothing and fails, so none can use another context's
 * variables. A static cudart overrides them. For an ordinary link they only note the use. */
#include "runtime/late/stand_in.h"

#include <string.h>

#include "runtime/core/link.h"
#include "runtime/core/managed.h"
#include "runtime/core/message.h"
#include "runtime/core/modules.h"
#include "runtime/core/namesakes.h"
#include "runtime/core/symbols.h"
#include "runtime/late/driver.h"

/* What the word that matters is. */
enum treatment {
  KERNEL,
  VARIABLE,
  GETS_TOKEN, /* a kernel, for which <<<>>> asks once what to launch */
  TOKEN,      /* the answer to that */
  GETS_HANDLE,
  KERNEL_NODE, /* points to cudaKernelNodeParams */
  ANY_NODE,    /* points to cudaGraphNodeParams */
  NEW_NODE,    /* the same, but one word earlier in cudart 12 */
  INITIALIZES
};

#define CALL_ROW(name, words, at, treatment) {at, treatment},
static const struct { uint8_t at, treatment; } call_rows[] = {ROUTED_CALLS(CALL_ROW)};

/* A library that came later shows only now whether it was opened globally, so one more plan may
 * find the symbol that this binary waits for. */
static void complain(void) {
  if (own_is_alone || !rdclink_own_state.complaint) return;
  rdclink_own_state.plan(false);
  char *complaint = atomic_exchange(&rdclink_own_state.complaint, NULL);
  if (complaint) message_print("%s", complaint);
  free(complaint);
}

static struct rdclink_route *route_of(word host) {
  const struct rdclink_process *process = rdclink_own_state.process;
  const struct rdclink_routes *routes = process ? process->routes : NULL;
  return routes ? routes->find((const void *)host) : NULL;
}

static bool is_barred(void) { return rdclink_own_state.status & RDCLINK_BARRED; }

/* Where there is no proxy, the answer is an address that cudart does not know, so that it fails. */
static word routed(word host, bool is_kernel) {
  const word unknown = (word)call_rows;
  struct rdclink_route *route = route_of(host);
  if (!route) symbols_note_use(host);
  const word proxy = route ? (word)route->follow(route) : host;
  if (!host) return 0;
  return !proxy || (is_kernel && is_barred()) ? unknown : proxy;
}

/* A launch with <<<>>> asks once for a handle, and keeps it. In its place it gets the host address,
 * with the top bit set, unless the kernel is in an ordinary link for good. */
static const word token_bit = ~(UINTPTR_MAX >> 1);

static word handle_of_token(word token) {
  word handle = token;
  if (is_barred()) return 0;
  if (!(token & token_bit)) return handle;
  return (int)CUDART_CALL(__cudaGetKernel, (word)&handle, routed(token & ~token_bit, true))
             ? 0
             : handle;
}

/* The caller's parameters are constant, so cudart gets a copy. */
static word with_kernel_node(enum call call, word *words, size_t at, bool is_any_node) {
  enum { KERNEL_NODE_SIZE = 56, ANY_NODE_SIZE = 256, KERNEL_IN_ANY_NODE = 2, KERNEL_TYPE = 0 };
  word copy[ANY_NODE_SIZE / sizeof(word)];
  const int *given = (const int *)words[at];
  if (!given || (is_any_node && *given != KERNEL_TYPE)) return cudart_call(call, words);
  memcpy(copy, given, is_any_node ? ANY_NODE_SIZE : KERNEL_NODE_SIZE);
  word *kernel = &copy[is_any_node ? KERNEL_IN_ANY_NODE : 0];
  *kernel = routed(*kernel, true);
  words[at] = (word)copy;
  const word result = cudart_call(call, words);
  words[at] = (word)given;
  return result;
}

static word pass_on(enum call call, word *words) {
  const size_t at = call_rows[call].at;
  const enum treatment treatment = call_rows[call].treatment;
  switch (treatment) {
  case INITIALIZES: symbols_note_use(0); return (word)managed_init_module((void **)words[0]);
  case KERNEL_NODE: return with_kernel_node(call, words, at, false);
  case ANY_NODE: return with_kernel_node(call, words, at, true);
  case NEW_NODE: return with_kernel_node(call, words, cudart_major() < 13 ? at - 1 : at, true);
  case TOKEN: words[at] = handle_of_token(words[at]); break;
  case GETS_TOKEN:
    if (rdclink_own_state.link && !route_of(words[at])) {
      symbols_note_use(words[at]);
      break;
    }
    *(word *)words[0] = words[at] | token_bit;
    return 0;
  case GETS_HANDLE:
    /* A kernel's handle would serve in every context. A function's serves only in this one. */
    if (route_of(words[at])) call = CALL_cudaGetFuncBySymbol;
    words[at] = routed(words[at], true);
    break;
  case VARIABLE: words[at] = routed(namesakes_key(words[at]), false); break;
  default: words[at] = routed(words[at], true);
  }
  return cudart_call(call, words);
}

/* A kernel that is running may wait for a later one, whose loading would wait for it in turn. */
static void load_late_links(void) {
  const struct rdclink_process *process = rdclink_own_state.process;
  struct rdclink_late *late = process ? process->last_late : NULL;
  if (late && loading_is_eager())
    for (; late; late = late->earlier) late->load(late);
}

/* An image has no need of the driver's linker, unless it lacks code for the GPU. */
static bool may_be_unlinked(int error, const struct rdclink_link *link) {
  enum { INVALID_FUNCTION = 98, NO_IMAGE = 209, INVALID_PTX = 218, NEWER_PTX = 222 };
  enum { FIRST_ABOUT_CODE = 200, LAST_ABOUT_CODE = 500 };
  if (error == NO_IMAGE || error == INVALID_PTX || error == NEWER_PTX) return true;
  if (link->holder) return false;
  return error == INVALID_FUNCTION || (error >= FIRST_ABOUT_CODE && error <= LAST_ABOUT_CODE);
}

static word forward(enum call call, word *words) {
  modules_finish();
  complain();
  load_late_links();
  const word result = pass_on(call, words);
  struct rdclink_link *link = own_is_alone ? NULL : rdclink_own_state.link;
  if (link && call != CALL___cudaInitModule && may_be_unlinked((int)result, link))
    driver_examine(link);
  return result;
}

/* The stand-ins share the code that lists their words. Most are then only a jump. */
static __attribute__((noinline)) word forward_5(WORDS_5(word), enum call call) {
  return forward(call, (word[MOST_WORDS]){WORDS_5()});
}
static __attribute__((noinline)) word forward_9(WORDS_9(word), enum call call) {
  return forward(call, (word[MOST_WORDS]){WORDS_9()});
}
#define FORWARD_5(call) forward_5(WORDS_5(), call)
#define FORWARD_6(call) forward_9(WORDS_6(), 0, 0, 0, call)
#define FORWARD_7(call) forward_9(WORDS_7(), 0, 0, call)
#define FORWARD_8(call) forward_9(WORDS_8(), 0, call)
#define FORWARD_9(call) forward_9(WORDS_9(), call)
#define STAND_IN(name, words, ...) \
  ENTRY word rdclink_stand_in_##name(WORDS_##words(word)) { return FORWARD_##words(CALL_##name); }
ROUTED_CALLS(STAND_IN)
