/* cudart knows nothing of the kernels and variables of a late link: it knows their proxies, one for
 * each context. So rdclink gives these functions the names of cudart's, weak and hidden, and they
 * put the proxy in the place of the host address. A call that goes around them finds nothing and
 * fails, so none can use another context's variables. A static cudart overrides them. */
#include <string.h>

#include "runtime/calls.h"
#include "runtime/runtime.h"

typedef uintptr_t word;
enum { MOST_WORDS = 10 };

enum treatment {
  KERNEL,
  VARIABLE,
  GETS_TOKEN,
  TOKEN,
  GETS_HANDLE,
  KERNEL_NODE,
  NEW_NODE,
  ANY_NODE,
  REGISTERS_KERNEL,
  REGISTERS_VARIABLE,
  REGISTERS_MANAGED,
  INITIALIZES
};

#define NUMBER(name, words, at, treatment) CALL_##name,
enum call { CUDART_CALLS(NUMBER) CALL_COUNT };
#define NAME(name, words, at, treatment) #name "\0"
static const char call_names[] = CUDART_CALLS(NAME);
#define ROW(name, words, at, treatment) {at, treatment},
static const struct { uint8_t at, treatment; } call_rows[] = {CUDART_CALLS(ROW)};

#pragma GCC visibility push(default)
void __cudaRegisterVar(word handle, word host, word address, word name, word external, word size,
                       word constant, word global);
int cudaGetSymbolAddress(void **address, const void *host);
int cudaPeekAtLastError(void);
int cudaGetLastError(void);
#pragma GCC visibility pop

static void *real_function(enum call call) {
  static void *_Atomic found[CALL_COUNT];
  if (found[call]) return found[call];
  const char *name = call_names;
  for (enum call i = 0; i < call; i++) name += strlen(name) + 1;
  found[call] = system_cudart_function(name);
  return found[call];
}

static word call_cudart(enum call call, const word *w) {
  enum { CUDA_ERROR_NOT_SUPPORTED = 801 };
  word (*real)(word, word, word, word, word, word, word, word, word, word) =
      (__typeof__(real))(word)real_function(call);
  return real ? real(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9])
              : CUDA_ERROR_NOT_SUPPORTED;
}

/* A library that came later shows only now whether it was opened globally. */
void complain(void) {
  if (!rdclink_own_state.complaint) return;
  plan_process(false);
  char *complaint = atomic_exchange(&rdclink_own_state.complaint, NULL);
  if (complaint) message_print("%s", complaint);
  free(complaint);
}

static struct rdclink_route *route_of(word host) {
  const struct rdclink_process *process = rdclink_own_state.process;
  const struct rdclink_routes *routes = process ? process->routes : NULL;
  return routes ? routes->find((const void *)host) : NULL;
}

/* The host addresses that this binary has registered lie between these. */
static _Atomic word lowest_own = UINTPTR_MAX, highest_own;

/* Before cudart hears of it, so that the planner sees the use or cudart sees the planner's change.
 */
static void note_use(word host) {
  struct rdclink_process *process = rdclink_own_state.process;
  const struct rdclink_link *link = rdclink_own_state.base.link;
  struct rdclink_link_v2 *whole = link ? link_as_v2(link) : NULL;
  if (whole && !(whole->flags & RDCLINK_LINK_USED)) whole->flags |= RDCLINK_LINK_USED;
  if (process && (host < lowest_own || host > highest_own) && !process->has_stray_uses)
    process->has_stray_uses = true;
}

/* Where there is no proxy, the answer is an address that cudart does not know, so that it fails. */
static word routed(word host, bool is_kernel) {
  struct rdclink_route *route = route_of(host);
  if (!route) note_use(host);
  const word proxy = route ? (word)route->follow(route) : host;
  return proxy && !(is_kernel && (rdclink_own_state.status & RDCLINK_AMBIGUOUS)) ? proxy
         : route || host                                                         ? (word)complain
                                                                                 : 0;
}

/* A launch with <<<>>> asks once for a handle, and keeps it. In its place it gets the host address,
 * with the top bit set, unless the kernel is in an ordinary link for good. */
static const word token_bit = ~(UINTPTR_MAX >> 1);

static word handle_of_token(word token) {
  word handle = token;
  if (rdclink_own_state.status & RDCLINK_AMBIGUOUS) return 0;
  if ((token & token_bit) &&
      call_cudart(CALL___cudaGetKernel,
                  (word[MOST_WORDS]){(word)&handle, routed(token & ~token_bit, true)})
          << 32)
    return 0;
  return handle;
}

static word with_kernel_node(enum call call, word *words, size_t at, bool is_any_node) {
  enum { KERNEL_NODE_SIZE = 56, ANY_NODE_SIZE = 256, KERNEL_IN_ANY_NODE = 2 };
  word copy[ANY_NODE_SIZE / sizeof(word)] = {0};
  if (!words[at] || (is_any_node && *(const int *)words[at])) return call_cudart(call, words);
  for (size_t i = 0; i < (is_any_node ? ANY_NODE_SIZE : KERNEL_NODE_SIZE); i++)
    ((char *)copy)[i] = ((const char *)words[at])[i];
  word *kernel = &copy[is_any_node ? KERNEL_IN_ANY_NODE : 0];
  *kernel = routed(*kernel, true);
  words[at] = (word)copy;
  return call_cudart(call, words);
}

static word register_symbol(enum call call, const word *words, bool is_kernel) {
  struct rdclink_late *late = rdclink_own_state.late;
  if (words[1] < lowest_own) lowest_own = words[1];
  if (words[1] > highest_own) highest_own = words[1];
  if (words[0] != (word)own_handle) return call_cudart(call, words);
  /* Where the loader gave a kernel another binary's address, that binary's registration counts. */
  if (late && (!is_kernel || object_is_own((const void *)words[1])))
    late->add(late, &(struct rdclink_host_symbol){
                        (void *)words[1], (const char *)words[3], is_kernel ? 0 : words[5],
                        is_kernel ? RDCLINK_HOST_KERNEL : RDCLINK_HOST_VARIABLE});
  return 0;
}

static word forward(enum call call, word *words) {
  const size_t at = call_rows[call].at;
  const enum treatment treatment = call_rows[call].treatment;
  if (treatment == REGISTERS_KERNEL || treatment == REGISTERS_VARIABLE)
    return register_symbol(call, words, treatment == REGISTERS_KERNEL);
  if (treatment == REGISTERS_MANAGED) {
    managed_register(words);
    return 0;
  }
  arrivals_finish();
  complain();
  switch (treatment) {
  case INITIALIZES: note_use(lowest_own); return (word)managed_init_module((void **)words[0]);
  case KERNEL_NODE: return with_kernel_node(call, words, at, false);
  case ANY_NODE: return with_kernel_node(call, words, at, true);
  case NEW_NODE: return with_kernel_node(call, words, cudart_major() < 13 ? at - 1 : at, true);
  case TOKEN: words[at] = handle_of_token(words[at]); break;
  case GETS_TOKEN:
    if (rdclink_own_state.base.link && !route_of(words[at])) {
      note_use(words[at]);
      break;
    }
    *(word *)words[0] = words[at] | token_bit;
    return 0;
  case GETS_HANDLE:
    /* A kernel's handle would serve in every context. A function's serves only in this one. */
    if (route_of(words[at])) call = CALL_cudaGetFuncBySymbol;
    words[at] = routed(words[at], true);
    break;
  default: words[at] = routed(words[at], treatment == KERNEL);
  }
  return call_cudart(call, words);
}

#define WORDS_6(T) T a, T b, T c, T d, T e, T f
#define WORDS_7(T) WORDS_6(T), T g
#define WORDS_8(T) WORDS_7(T), T h
#define WORDS_9(T) WORDS_8(T), T i
#define WORDS_10(T) WORDS_9(T), T j
#define STAND_IN(name, words, at, treatment)                                                       \
  word rdclink_stand_in_##name(WORDS_##words(word));                                               \
  word rdclink_stand_in_##name(WORDS_##words(word)) {                                              \
    return forward(CALL_##name, (word[MOST_WORDS]){WORDS_##words()});                              \
  }
CUDART_CALLS(STAND_IN)

bool stand_ins_work(void) {
  __typeof__(__cudaRegisterVar) *volatile called = __cudaRegisterVar;
  return (word)called == (word)rdclink_stand_in___cudaRegisterVar;
}

void stand_ins_prepare(void) {
  real_function(CALL___cudaRegisterFunction);
  real_function(CALL___cudaRegisterVar);
  real_function(CALL___cudaRegisterManagedVar);
}

void cudart_register(void **handle, const struct rdclink_host_symbol *symbol) {
  const word host = (word)symbol->host, name = (word)symbol->name;
  if (symbol->kind == RDCLINK_HOST_KERNEL)
    call_cudart(CALL___cudaRegisterFunction,
                (word[MOST_WORDS]){(word)handle, host, name, name, UINTPTR_MAX});
  else if (stand_ins_work())
    call_cudart(CALL___cudaRegisterVar,
                (word[MOST_WORDS]){(word)handle, host, name, name, 0, symbol->size});
  else
    __cudaRegisterVar((word)handle, host, name, name, 0, symbol->size, 0, 0);
}

void cudart_register_managed(const word *words) {
  call_cudart(CALL___cudaRegisterManagedVar, words);
}

char cudart_init_module(void **handle) {
  return (char)call_cudart(CALL___cudaInitModule, (word[MOST_WORDS]){(word)handle});
}

enum rdclink_lookup cudart_locate(const void *host, struct rdclink_location *location) {
  enum { CUDA_ERROR_INVALID_SYMBOL = 13, CUDA_ERROR_SYMBOL_NOT_FOUND = 500 };
  const int earlier = cudaPeekAtLastError();
  const int error = stand_ins_work()
                        ? (int)call_cudart(CALL_cudaGetSymbolAddress,
                                           (word[MOST_WORDS]){(word)&location->address, (word)host})
                        : cudaGetSymbolAddress(&location->address, host);
  location->host = host;
  if (error && !earlier) cudaGetLastError();
  if (!error) return RDCLINK_FOUND;
  return error == CUDA_ERROR_INVALID_SYMBOL || error == CUDA_ERROR_SYMBOL_NOT_FOUND
             ? RDCLINK_ABSENT
             : RDCLINK_FAILED;
}
