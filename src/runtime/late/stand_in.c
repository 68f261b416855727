/* cudart knows the kernels and variables of a late link only by their proxies, one for each
 * context. So rdclink gives these functions the names of cudart's, weak and hidden, and
 *
 *   cudaMemcpyToSymbol(count, ...)   becomes   cudaMemcpyToSymbol(the proxy of count, ...)
 *
 * A call that goes around them finds nothing and fails, so none can use another context's
 * variables. A static cudart overrides them. For an ordinary link they only note the use. */
#include "runtime/late/stand_in.h"

#include <string.h>

#include "runtime/core/exposed.h"
#include "runtime/core/kernel_copies.h"
#include "runtime/core/link.h"
#include "runtime/core/managed.h"
#include "runtime/core/message.h"
#include "runtime/core/modules.h"
#include "runtime/core/symbols.h"
#include "runtime/late/driver.h"
#include "runtime/late/holds.h"
#include "runtime/late/launch.h"
#include "runtime/late/linker.h"
#include "runtime/late/uses.h"

/* What the word that matters is, and what the call does with it. */
enum treatment {
  KERNEL,
  SETS_KERNEL,
  LAUNCH,
  LAUNCH_EX,      /* the first word points to cudaLaunchConfig_t */
  LAUNCH_ON_MANY, /* it points to cudaLaunchParams for each GPU */
  GETS_TOKEN,     /* a kernel, for which <<<>>> asks once what to launch */
  GETS_HANDLE,
  GETS_FUNCTION,
  SETS_FOR_DEVICE,
  ADDS_NODE, /* these three point to cudaKernelNodeParams */
  SETS_NODE,
  READS_NODE,
  ORDERS_NODES, /* it is the number of edges */
  VARIABLE,
  WRITES,
  WRITES_ASYNC,
  EXPOSES, /* so that it can be written with no further call here */
  INITIALIZES,

  TREATMENT_MASK = 31,
  PER_THREAD = 32,    /* its stream 0 is the thread's own */
  ANY_TYPE = 64,      /* cudaGraphNodeParams in place of cudaKernelNodeParams */
  SHORTER_IN_12 = 128 /* the word comes one earlier in cudart 12 */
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

static void *stream_of(enum call call, word given) {
  if (given) return (void *)given;
  return call_rows[call].treatment & PER_THREAD ? PER_THREAD_STREAM : LEGACY_STREAM;
}

/* After a call that has given the caller a handle. */
static word held_for_good(word kernel, word error) {
  if (!(int)error && use_may_yield()) holds_add((const void *)kernel, (struct capture){0});
  return error;
}

/* From cudart 13 on, that holds for every context of the current GPU. */
static word set_kernel(enum call call, word *words) {
  const word host = words[0];
  words[0] = use_kernel(host, USE(ASKS));
  const word error = cudart_call(call, words);
  if ((int)error) return error;
  const bool is_cache = call == CALL_cudaFuncSetCacheConfig;
  const int attribute = is_cache ? RDCLINK_SETTING_CACHE : (int)words[1];
  const int value = (int)words[is_cache ? 1 : 2];
  if (use_may_yield()) holds_note_setting((const void *)host, attribute, value);
  if (use_is_full(host) && cudart_major() >= 13)
    use_fully(host, USE(SET_FOR_DEVICE, .attribute = attribute, .value = value,
                        .device = driver_device()));
  return error;
}

static word set_for_device(enum call call, word *words) {
  const word given = words[0];
  if (!use_is_full(given)) return cudart_call(call, words);
  words[0] = use_fully(given, USE(GETS_KERNEL));
  const word error = cudart_call(call, words);
  if (!(int)error)
    use_fully(given, USE(SET_FOR_DEVICE, .attribute = (int)words[1], .value = (int)words[2],
                         .device = (int)words[3]));
  return error;
}

/* It must be one kernel on all GPUs, but each has an instance of its own. */
static void check_launch_on_many(const word *first_kernel) {
  if (!first_kernel) return;
  symbols_note_use(*first_kernel);
  if (use_is_late(*first_kernel))
    message_print("cudaLaunchCooperativeKernelMultiDevice cannot launch a late link's kernel\n"
                  "  hint: open its binary before the GPU is used");
}

static word get_handle(word *words) {
  const word kernel = words[1];
  if (!use_is_late(kernel) || !words[0] || use_is_barred())
    return CUDART_CALL(cudaGetKernel, words[0], use_kernel(kernel, USE(ASKS)));
  /* A function's handle serves only in this context, so it is safe with any route. */
  if (!use_is_full(kernel))
    return CUDART_CALL(cudaGetFuncBySymbol, words[0], use_kernel(kernel, USE(LETS_GO)));
  const word handle = *(word *)words[0] = use_fully(kernel, USE(GETS_KERNEL));
  if (handle == kernel) return CUDART_CALL(cudaGetKernel, words[0], kernel);
  return handle ? 0 : CUDA_ERROR_NOT_SUPPORTED;
}

/* NULL if these are the parameters of another type of node. */
static word *kernel_in_node(enum call call, word parameters) {
  enum { KERNEL_TYPE = 0, KERNEL_IN_ANY_NODE = 2 };
  if (!parameters || !(call_rows[call].treatment & ANY_TYPE)) return (word *)parameters;
  return *(const int *)parameters == KERNEL_TYPE ? (word *)parameters + KERNEL_IN_ANY_NODE : NULL;
}

/* The caller's parameters are constant, so cudart gets a copy. */
static word give_node(enum call call, word *words, size_t at, bool is_new) {
  enum { KERNEL_NODE_SIZE = 56, ANY_NODE_SIZE = 256 };
  word copy[ANY_NODE_SIZE / sizeof(word)];
  const word given = words[at], *kernel = kernel_in_node(call, given);
  if (!kernel) return cudart_call(call, words);
  memcpy(copy, (const void *)given,
         call_rows[call].treatment & ANY_TYPE ? ANY_NODE_SIZE : KERNEL_NODE_SIZE);
  copy[kernel - (const word *)given] =
      use_kernel(*kernel, is_new ? USE(ASKS) : USE(CHANGES_NODE, .node = (void *)words[at - 1]));
  words[at] = (word)copy;
  const word error = cudart_call(call, words);
  words[at] = given;
  if ((int)error) return error;
  const bool is_ready =
      !is_new || !use_is_watched() ||
      use_fully(*kernel, USE(ADDED_NODE, .graph = (void *)words[1], .node = *(void **)words[0]));
  if (use_may_yield() && is_new)
    holds_add((const void *)*kernel, (struct capture){(void *)words[1], 0});
  if (use_may_yield() && !is_new) holds_add_unless_held((const void *)*kernel);
  return is_ready ? 0 : CUDA_ERROR_NOT_SUPPORTED;
}

static word read_node(enum call call, const word *words) {
  const word error = cudart_call(call, words);
  word *kernel = (int)error ? NULL : kernel_in_node(call, words[1]);
  if (!kernel || !*kernel) return error;
  *kernel = use_is_full(*kernel)
                ? use_fully(*kernel, USE(NAMES, .kernels = rdclink_own_state.kernels))
                : kernel_copies_own(*kernel);
  return error;
}

static word order_nodes(enum call call, const word *words, size_t count) {
  const word error = cudart_call(call, words);
  for (size_t i = 0; !(int)error && i < count && use_is_watched(); i++)
    use_announce(USE(ORDERED_NODE, .graph = (void *)words[0], .node = ((void **)words[2])[i]));
  return error;
}

static word write_variable(enum call call, word *words, bool is_async) {
  words[0] = use_variable_address(words[0]);
  const word error = cudart_call(call, words);
  struct rdclink_location location;
  if ((int)error || !use_is_watched() || symbol_locate((const void *)words[0], &location))
    return error;
  return use_announce(USE(WROTE, .stream = stream_of(call, is_async ? words[5] : 0),
                          .address = location.address, .waits = !is_async))
             ? 0
             : CUDA_ERROR_NOT_SUPPORTED;
}

static word expose_variable(enum call call, word *words, size_t at) {
  words[at] = use_variable_address(words[at]);
  const word error = cudart_call(call, words);
  struct rdclink_location location;
  if ((int)error) return error;
  if (call == CALL_cudaGetSymbolAddress)
    location.address = *(void **)words[0];
  else if (symbol_locate((const void *)words[at], &location))
    return error;
  exposed_add(location.address);
  return use_announce(USE(EXPOSES, .address = location.address)) ? 0 : CUDA_ERROR_NOT_SUPPORTED;
}

static word pass_on(enum call call, word *words) {
  const unsigned treatment = call_rows[call].treatment;
  const size_t at =
      call_rows[call].at - (treatment & SHORTER_IN_12 && cudart_major() < 13 ? 1U : 0);
  switch (treatment & TREATMENT_MASK) {
  case GETS_TOKEN: return launch_get_token((word *)words[0], words[1]);
  case GETS_HANDLE: return held_for_good(words[1], get_handle(words));
  case GETS_FUNCTION:
    return held_for_good(
        words[1], CUDART_CALL(cudaGetFuncBySymbol, words[0], use_kernel(words[1], USE(LETS_GO))));
  case SETS_KERNEL: return set_kernel(call, words);
  case ADDS_NODE: return give_node(call, words, at, true);
  case SETS_NODE: return give_node(call, words, at, false);
  case READS_NODE: return read_node(call, words);
  case ORDERS_NODES: return order_nodes(call, words, words[at]);
  case WRITES: return write_variable(call, words, false);
  case WRITES_ASYNC: return write_variable(call, words, true);
  case EXPOSES: return expose_variable(call, words, at);
  case INITIALIZES: symbols_note_use(0); return (word)managed_init_module((void **)words[0]);
  case LAUNCH_ON_MANY: check_launch_on_many((const word *)words[at]); break;
  case SETS_FOR_DEVICE: return set_for_device(call, words);
  case VARIABLE: words[at] = use_variable_address(words[at]); break;
  default: words[at] = use_kernel(words[at], USE(ASKS));
  }
  return cudart_call(call, words);
}

/* A kernel that is running may wait for a later one, whose loading would wait for it in turn. */
static void load_late_links(void) {
  static _Atomic enum { NOT_ASKED, LAZY, EAGER } loading;
  const struct rdclink_process *process = rdclink_own_state.process;
  struct rdclink_late *late = process ? process->last_late : NULL;
  if (late && loading == NOT_ASKED) loading = loading_is_eager() ? EAGER : LAZY;
  for (; late && loading == EAGER; late = late->earlier) late->load(late);
}

/* An image has no need of the driver's linker, unless it lacks code for the GPU. */
static bool may_be_unlinked(int error, const struct rdclink_link *link) {
  enum { INVALID_FUNCTION = 98, NO_IMAGE = 209, INVALID_PTX = 218, NEWER_PTX = 222 };
  enum { FIRST_ABOUT_CODE = 200, LAST_ABOUT_CODE = 500 };
  if (error == NO_IMAGE || error == INVALID_PTX || error == NEWER_PTX) return true;
  if (link->holder) return false;
  return error == INVALID_FUNCTION || (error >= FIRST_ABOUT_CODE && error <= LAST_ABOUT_CODE);
}

static void begin_call(void) {
  modules_finish();
  complain();
  load_late_links();
}

static void explain_failure(int error) {
  struct rdclink_link *link = own_is_alone ? NULL : rdclink_own_state.link;
  if (link && may_be_unlinked(error, link)) linker_examine(link);
}

static word forward(enum call call, word *words) {
  begin_call();
  const word result = pass_on(call, words);
  if (call != CALL___cudaInitModule) explain_failure((int)result);
  return result;
}

/* A launch must be quick, so its words stay in their registers: see launch.c. */
static __attribute__((noinline)) word forward_launch(WORDS_8(word), enum call call) {
  enum { STREAM_IN_CONFIG = 4 };
  const bool has_config = (call_rows[call].treatment & TREATMENT_MASK) == LAUNCH_EX;
  const word stream = has_config && a ? ((const word *)a)[STREAM_IN_CONFIG] : h;
  const bool by_handle = call == CALL___cudaLaunchKernel || call == CALL___cudaLaunchKernel_ptsz;
  struct launch launch;
  begin_call();
  const word kernel = launch_begin(&launch, has_config ? b : a, by_handle, stream_of(call, stream));
  const word error = ((word(*)(WORDS_8(word)))cudart_function(call))(
      has_config ? a : kernel, has_config ? kernel : b, c, d, e, f, g, h);
  launch_end(&launch, (int)error);
  if ((int)error) explain_failure((int)error);
  return error;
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
#define LAUNCH_5(call) forward_launch(WORDS_5(), 0, 0, 0, call)
#define LAUNCH_8(call) forward_launch(WORDS_8(), call)
#define LAUNCH_STAND_IN(name, words, ...) \
  ENTRY word rdclink_stand_in_##name(WORDS_##words(word)) { return LAUNCH_##words(CALL_##name); }
LAUNCHING_CALLS(LAUNCH_STAND_IN)
OTHER_CALLS(STAND_IN)
