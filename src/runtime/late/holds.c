/* A successor can take over a kernel only if nothing will launch the old one again. A graph might,
 * and so might whoever has a handle. The launch of either can go around the stand-ins. So a binary
 * whose kernels may be taken over notes, from its start, which it has given away.
 *
 * A graph is given a user object, which CUDA hands on to its clones and executable forms, and
 * destroys with the last of them. */
#include "runtime/late/holds.h"

#include <time.h>

#include "plan/array.h"
#include "runtime/core/cudart.h"
#include "runtime/core/object.h"
#include "runtime/late/driver.h"

struct capture capture_in(void *stream) {
  enum { ACTIVE = 1 };
  struct capture capture = {0};
  int status = 0;
  if (stream == LEGACY_STREAM) return capture;
  DRIVER(cuStreamGetCaptureInfo_v2, void *, int *, uint64_t *, void **, void *, void *)
  (stream, &status, &capture.id, &capture.graph, NULL, NULL);
  return status == ACTIVE ? capture : (struct capture){0};
}

static struct rdclink_hold *hold_create(const void *kernel, enum rdclink_hold_kind kind) {
  struct rdclink_hold *hold = zeroed(1, sizeof *hold);
  hold->kernel = kernel;
  hold->kind = kind;
  hold->next = rdclink_own_state.holds;
  while (!atomic_compare_exchange_weak(&rdclink_own_state.holds, &hold->next, hold)) continue;
  return hold;
}

static bool is_alive(const struct rdclink_hold *hold) {
  return hold->kind != RDCLINK_HOLD_SETTING && !hold->ended;
}

/* One that has ended is used again, so that a program that keeps making graphs does not grow. */
static struct rdclink_hold *hold_for_graph(const void *kernel) {
  for (struct rdclink_hold *each = rdclink_own_state.holds; each; each = each->next)
    if (each->kernel == kernel && each->ended && atomic_exchange(&each->ended, 0)) return each;
  return hold_create(kernel, RDCLINK_HOLD_GRAPH);
}

/* The destructor is libc's time(), which sets `ended` even after this binary has been unloaded. */
static bool tie_to_graph(struct rdclink_hold *hold, void *graph) {
  enum { NO_SYNC = 1, MOVE = 1 };
  void *object = NULL;
  if (DRIVER(cuUserObjectCreate, void **, void *, time_t (*)(time_t *), unsigned,
             unsigned)(&object, (void *)&hold->ended, time, 1, NO_SYNC))
    return false;
  return !DRIVER(cuGraphRetainUserObject, void *, void *, unsigned, unsigned)(graph, object, 1,
                                                                              MOVE);
}

void holds_add(const void *kernel, struct capture capture) {
  for (const struct rdclink_hold *each = rdclink_own_state.holds; each; each = each->next) {
    if (each->kernel != kernel || !is_alive(each)) continue;
    if (each->kind == RDCLINK_HOLD_HANDLE || (capture.id && each->capture == capture.id)) return;
  }
  if (!capture.graph) {
    hold_create(kernel, RDCLINK_HOLD_HANDLE);
    return;
  }
  struct rdclink_hold *hold = hold_for_graph(kernel);
  hold->capture = capture.id;
  if (!tie_to_graph(hold, capture.graph)) hold->kind = RDCLINK_HOLD_HANDLE;
}

/* Mostly the node had this kernel before, and only its arguments are new. */
void holds_add_unless_held(const void *kernel) {
  for (const struct rdclink_hold *each = rdclink_own_state.holds; each; each = each->next)
    if (each->kernel == kernel && is_alive(each)) return;
  hold_create(kernel, RDCLINK_HOLD_HANDLE);
}

void holds_note_setting(const void *kernel, int attribute, int value) {
  struct rdclink_hold *hold = rdclink_own_state.holds;
  while (hold && (hold->kernel != kernel || hold->kind != RDCLINK_HOLD_SETTING ||
                  hold->attribute != attribute))
    hold = hold->next;
  if (!hold) hold = hold_create(kernel, RDCLINK_HOLD_SETTING);
  hold->attribute = attribute;
  hold->value = value;
}

/* CUDA still has the address of one whose graph is alive. */
void holds_forget(void) {
  struct rdclink_hold *each = atomic_exchange(&rdclink_own_state.holds, NULL);
  for (struct rdclink_hold *next; each; each = next) {
    next = each->next;
    if (each->kind != RDCLINK_HOLD_GRAPH || each->ended) free(each);
  }
}

typedef ARRAY(struct rdclink_hold) hold_array;

/* Copies, since the caller goes on to CUDA, which may wait for the loader's list. */
static bool collect_holds(struct rdclink_state *state, void *holds) {
  for (const struct rdclink_hold *each = state->holds; each; each = each->next)
    if (!each->ended)
      APPEND(*(hold_array *)holds, (struct rdclink_hold){.kernel = each->kernel,
                                                         .kind = each->kind,
                                                         .attribute = each->attribute,
                                                         .value = each->value});
  return false;
}

enum hold holds_on(bool (*is_of_interest)(const void *kernel, void *context), void *context,
                   const void **kernel) {
  hold_array holds = {0};
  enum hold firmest = NOT_HELD;
  states_visit(collect_holds, &holds);
  EACH (each, holds) {
    const enum hold hold = each->kind == RDCLINK_HOLD_GRAPH ? HELD_BY_GRAPH : HELD_FOR_GOOD;
    if (!is_alive(each) || hold <= firmest || !is_of_interest(each->kernel, context)) continue;
    firmest = hold;
    *kernel = each->kernel;
  }
  RELEASE(holds);
  return firmest;
}

void holds_copy_settings(const void *kernel, const void *heir) {
  hold_array holds = {0};
  states_visit(collect_holds, &holds);
  EACH (each, holds) {
    if (each->kernel != kernel || each->kind != RDCLINK_HOLD_SETTING) continue;
    if (each->attribute == RDCLINK_SETTING_CACHE)
      CUDART_CALL(cudaFuncSetCacheConfig, (word)heir, (word)each->value);
    else
      CUDART_CALL(cudaFuncSetAttribute, (word)heir, (word)each->attribute, (word)each->value);
  }
  RELEASE(holds);
}
