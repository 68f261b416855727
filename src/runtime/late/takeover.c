/* The moment at which a successor replaces the kernels that call through pointers. From then on the
 * old vtables lead to its functions, and an old kernel would run those with the wrong constants. So
 * no old kernel may be running, be about to be launched, or be held by a graph or a handle. */
#include "runtime/late/takeover.h"

#include <sched.h>
#include <unistd.h>

#include "runtime/core/cudart.h"
#include "runtime/core/message.h"
#include "runtime/core/symbols.h"
#include "runtime/late/driver.h"
#include "runtime/late/holds.h"

struct overwrite {
  void *old;
  const void *fresh;
  size_t size;
};
typedef ARRAY(struct overwrite) overwrite_array;

/* An old link may have dropped a vtable, and then no object has it. */
static bool find_overwrites(struct rdclink_late *late, const struct instance *instance,
                            overwrite_array *overwrites) {
  const struct rdclink_succession *succession = late->succession;
  elder_symbols vtables = elders_with(succession, succession->vtables, succession->vtable_count);
  bool has_all = true;
  EACH (vtable, vtables) {
    const size_t size = cubin_find(instance->code->cubin, vtable->name_in_heir).size;
    struct rdclink_location old, fresh;
    const enum rdclink_lookup result = elder_locate(vtable, size, &old);
    if (result == RDCLINK_ABSENT) continue;
    has_all = !result && !late->locate(late, vtable->name_in_heir, size, &fresh);
    if (!has_all) break;
    APPEND(*overwrites, (struct overwrite){old.address, fresh.address, size});
  }
  RELEASE(vtables);
  return has_all;
}

/* A launch counts itself in `launching`, and starts anew if `turn` has changed: see uses.c. */
static void stop_launches(const struct rdclink_succession *succession) {
  while (atomic_exchange(succession->turnstile, true)) sched_yield();
  for (size_t i = 0; i < succession->circle_size; i++) {
    succession->circle[i]->turn++;
    while (succession->circle[i]->launching) sched_yield();
  }
}

static void resume_launches(const struct rdclink_succession *succession, bool has_changed) {
  for (size_t i = 0; i < succession->circle_size; i++)
    succession->circle[i]->turn += has_changed ? 1U : -1U;
  *succession->turnstile = false;
}

static const struct rdclink_kernel *kernel_among(const struct rdclink_kernel *each,
                                                 const void *host) {
  while (each && each->host != host) each = each->next;
  return each;
}

static bool is_taken_over(const void *host, void *kernels) { return kernel_among(kernels, host); }

static enum hold hold_on_any(const struct rdclink_kernel *kernels, const void **host) {
  return holds_on(is_taken_over, (void *)(uintptr_t)kernels, host);
}

/* CUDA tells of a graph's end from another thread, a little later. */
static bool are_free(struct rdclink_succession *succession, const struct rdclink_kernel *kernels,
                     bool complains) {
  enum { TRIES = 50, MICROSECONDS = 2000 };
  const void *host = NULL;
  enum hold hold = hold_on_any(kernels, &host);
  for (int i = 0; complains && hold == HELD_BY_GRAPH && i < TRIES; i++) {
    usleep(MICROSECONDS);
    hold = hold_on_any(kernels, &host);
  }
  if (!hold || !complains || atomic_exchange(&succession->has_complained, true)) return !hold;
  char *name = message_name(kernel_among(kernels, host)->name);
  message_print("the kernels of %s will fail\n"
                "  %s may call its functions through pointers, and must be linked again for that\n"
                "  %s still has the old kernel\n  hint: %s",
                succession->name, name, hold == HELD_BY_GRAPH ? "a graph" : "a handle",
                hold == HELD_BY_GRAPH
                    ? "destroy that graph and its executable forms first, and then make them again"
                    : "open the plugin before cudaGetKernel or cudaGetFuncBySymbol is called");
  free(name);
  return false;
}

static bool overwrite_all(void *stream, void *overwrites) {
  int (*copy)(void *, const void *, size_t, void *) =
      DRIVER(cuMemcpyDtoDAsync_v2, void *, const void *, size_t, void *);
  EACH (each, *(const overwrite_array *)overwrites)
    if (copy(each->old, each->fresh, each->size, stream)) return false;
  return true;
}

static void admit_newcomers(struct rdclink_succession *succession) {
  succession->has_taken_over = true;
  elders_retire(succession);
  for (size_t i = 0; i < succession->circle_size; i++)
    succession->circle[i]->status &= ~(unsigned)RDCLINK_AWAITS_SUCCESSOR;
}

/* A thread that is stopped may hold the loader, for which the first call of each of the driver's
 * functions waits. So a rehearsal comes first. It also shortens the stop. */
static bool switch_over(struct rdclink_succession *succession, struct instance *instance,
                        overwrite_array overwrites, const struct rdclink_kernel *kernels) {
  const void *host;
  if (overwrites.count && !driver_run_alone(overwrite_all, &(overwrite_array){0})) return false;
  stop_launches(succession);
  const bool is_first = !succession->has_taken_over;
  bool switches = !instance->serves && !succession->is_superseded;
  switches = switches && !(is_first && hold_on_any(kernels, &host));
  switches = switches && (!overwrites.count || driver_run_alone(overwrite_all, &overwrites));
  if (switches) instance->serves = true;
  if (switches && is_first) admit_newcomers(succession);
  resume_launches(succession, switches);
  return instance->serves || succession->is_superseded;
}

bool takeover_complete(struct instances *instances, struct instance *instance,
                       const struct rdclink_kernel *kernels, bool complains) {
  struct rdclink_succession *succession = instances->late->succession;
  if (instance->serves || succession->is_superseded) return true;
  if (!succession->has_taken_over && !are_free(succession, kernels, complains)) return false;
  overwrite_array overwrites = {0};
  const bool is_done = find_overwrites(instances->late, instance, &overwrites) &&
                       switch_over(succession, instance, overwrites, kernels);
  RELEASE(overwrites);
  /* cudart leaves the unloading of earlier successors to its next call. If that were the user's,
   * it would end a capture. */
  if (is_done && succession->predecessor_count) cudaFree(NULL);
  if (!is_done && !atomic_exchange(&succession->has_complained, true))
    message_print("the kernels of %s fail\n"
                  "  the objects that exist cannot be led to its functions\n"
                  "  hint: look for an earlier CUDA error, and run `rdclink doctor`",
                  succession->name);
  return is_done;
}
