/* Which kernel a launch means. A program makes millions of launches, and between two of them the
 * driver pushes this code out of the processor's caches. So each function on the way costs about
 * as much as a cache miss, and the common cases take the shortest:
 *
 *   an ordinary link    <<<>>> keeps cudart's own handle, which is passed on
 *   a late link         the route's last answer holds as long as the context is the same
 *   all others          follow the route: it may refresh a mirror, or lead to a successor */
#include "runtime/late/launch.h"

#include "runtime/core/object.h"
#include "runtime/core/symbols.h"
#include "runtime/late/driver.h"
#include "runtime/late/uses.h"

/* In place of a handle that would not hold for good, <<<>>> gets the host address with this bit. */
static const word token_bit = ~(UINTPTR_MAX >> 1);

word launch_get_token(word *token, word kernel) {
  if (rdclink_own_state.link && !use_may_yield() && !use_is_late(kernel)) {
    symbols_note_use(kernel);
    return CUDART_CALL(__cudaGetKernel, (word)token, kernel);
  }
  *token = kernel | token_bit;
  return 0;
}

/* Threads share these with no lock. One that two have written at once fails its proof. */
struct answer {
  _Atomic word given, kernel, proof;
};
static const word mixer = 0x9e3779b97f4a7c15U;

static struct answer *answer_for(word given) {
  static struct answer answers[256];
  return &answers[(given ^ given >> 16) * mixer >> 56];
}

static word proof_of(word given, word kernel, uint64_t context, unsigned revision) {
  return (((given * mixer ^ kernel) * mixer ^ context) * mixer ^ revision) * mixer;
}

/* 0 if there is none. */
static word last_answer(const struct rdclink_late *late, word given, void *stream) {
  const struct answer *answer = answer_for(given);
  const word kernel = answer->kernel;
  if (!kernel || answer->given != given) return 0;
  const uint64_t context = driver_context_id(driver_context_of(stream));
  return answer->proof == proof_of(given, kernel, context, late->revision) ? kernel : 0;
}

static void keep_answer(word given, word kernel, uint64_t context, unsigned revision) {
  struct answer *answer = answer_for(given);
  answer->given = given;
  answer->kernel = kernel;
  answer->proof = proof_of(given, kernel, context, revision);
}

/* Gives 0 if cudart has none. */
static word handle_for(word kernel) {
  word handle = 0;
  return (int)CUDART_CALL(__cudaGetKernel, (word)&handle, kernel) ? 0 : handle;
}

/* For a handle, the driver looks up the context's function at each launch. An answer that is kept
 * for one context can be that function, which wins back the time of asking for the context. */
static word function_for(word kernel, void *stream) {
  word function = 0;
  const struct errand errand = driver_begin_errand(driver_context_of(stream));
  const int error = (int)CUDART_CALL(cudaGetFuncBySymbol, (word)&function, kernel);
  driver_end_errand(errand);
  return error ? handle_for(kernel) : function;
}

static __attribute__((noinline)) word follow_route(struct launch *launch, word given,
                                                   bool by_handle, void *stream) {
  const word host = given & ~token_bit;
  if (host && use_may_yield()) {
    *launch = (struct launch){(const void *)host, capture_in(stream)};
    const word kernel = use_begin_launch(host, USE(LAUNCHES, .stream = stream));
    return by_handle ? handle_for(kernel) : kernel;
  }
  /* Another binary's kernel may yet be taken over, though none of this one's. */
  const struct rdclink_late *late = own_late;
  const bool is_own = late && rdclink_late_is_full(late) && object_is_own((const void *)host);
  const unsigned revision = is_own ? late->revision : 0;
  uint64_t context = 0;
  word kernel =
      use_kernel(host, USE(LAUNCHES, .stream = stream, .holds_in = is_own ? &context : NULL));
  if (!is_own || !context) return by_handle ? handle_for(kernel) : kernel;
  if (by_handle) kernel = function_for(kernel, stream);
  keep_answer(given, kernel, context, revision);
  return kernel;
}

word launch_begin(struct launch *launch, word given, bool by_handle, void *stream) {
  launch->yielding = NULL;
  if (by_handle && !(given & token_bit)) return use_is_barred() ? 0 : given;
  const struct rdclink_late *late = own_late;
  const word known = late && !use_is_barred() ? last_answer(late, given, stream) : 0;
  return known ? known : follow_route(launch, given, by_handle, stream);
}

void launch_end(const struct launch *launch, bool has_failed) {
  if (!launch->yielding) return;
  if (!has_failed && launch->capture.graph) holds_add(launch->yielding, launch->capture);
  use_end_launch();
}
