/* A kernel reads a __constant__ from the bank of its own link. So a late link cannot be bound to
 * `factor` of libcore.so. It keeps its own copy, a mirror, which must be up to date whenever one of
 * its kernels reads it:
 *
 *   a launch through cudart    is preceded by a refresh, in the same stream or graph
 *   a handle for the driver    lets go of the kernel. From then on, each write is followed by one
 *
 * The second fails for a write that is not seen, as through the address from cudaGetSymbolAddress.
 * So of a handle and such an address, whichever is asked for later is refused. */
#include "runtime/late/mirror.h"

#include "runtime/core/exposed.h"
#include "runtime/core/message.h"
#include "runtime/late/driver.h"

void mirrors_add(struct mirrors *mirrors, const char *name, const struct rdclink_binding *binding,
                 struct mirrored constant) {
  APPEND(mirrors->constants, constant);
  APPEND(mirrors->names, name);
  if (binding && !exposed_is_kept_by(binding->provider)) mirrors->unwatched = name;
}

void mirrors_watch(struct mirrors *mirrors, struct mirrors *_Atomic *list) {
  mirrors->buffer = driver_buffer_id(mirrors->constants.items[0].to);
  mirrors->next = *list;
  while (!atomic_compare_exchange_weak(list, &mirrors->next, mirrors)) continue;
}

static void refuse_unseen_launch(const char *owner, const char *constant, const char *why) {
  message_print("a kernel of %s cannot be left to the driver's API\n"
                "  it reads a copy of the __constant__ %s, which would miss writes: %s\n"
                "  hint: launch it by its name, or open %s before the GPU is used",
                owner, constant, why, owner);
}

static bool refresh_all(void *stream, void *mirrors) {
  return refresh_in_stream(((const struct mirrors *)mirrors)->constants, stream);
}

static bool or_explain(bool is_refreshed, const char *owner) {
  if (!is_refreshed)
    message_print("a kernel of %s fails\n"
                  "  its copies of another binary's __constant__ variables cannot be refreshed\n"
                  "  hint: look for an earlier CUDA error, and leave CUDA_DISABLE_PTX_JIT unset",
                  owner);
  return is_refreshed;
}

/* The flag comes first, so that of two threads, one sees what the other does. */
static bool let_go(struct mirrors *mirrors, const char *owner) {
  if (mirrors->unwatched) {
    refuse_unseen_launch(owner, mirrors->unwatched,
                         "its binary has a static cudart, or was not linked by this rdclink");
    return false;
  }
  if (atomic_exchange(&mirrors->is_let_go, true)) return true;
  const char *exposed = NULL;
  for (size_t i = 0; i < mirrors->constants.count; i++)
    if (exposed_by_any(mirrors->constants.items[i].from)) exposed = mirrors->names.items[i];
  if (exposed) refuse_unseen_launch(owner, exposed, "its address is known, or a graph writes it");
  mirrors->is_let_go = !exposed && or_explain(driver_run_alone(refresh_all, mirrors), owner);
  return mirrors->is_let_go;
}

bool mirrors_prepare(struct mirrors *mirrors, const struct rdclink_use *use, const char *owner) {
  switch (use->kind) {
  case RDCLINK_USE_LAUNCHES:
    return or_explain(refresh_in_stream(mirrors->constants, use->stream), owner);
  case RDCLINK_USE_ADDED_NODE:
    return refresh_before_node(mirrors->constants, use->graph, use->node) || let_go(mirrors, owner);
  case RDCLINK_USE_CHANGES_NODE:
    return refresh_precedes(mirrors->constants, use->node) || let_go(mirrors, owner);
  case RDCLINK_USE_GETS_KERNEL:
  case RDCLINK_USE_LETS_GO: return let_go(mirrors, owner);
  default: return true;
  }
}

/* The name of the constant at this address, if a kernel that was let go reads its mirror. */
static const char *read_unseen(const struct mirrors *mirrors, const void *address) {
  for (size_t i = 0; mirrors->is_let_go && i < mirrors->constants.count; i++)
    if (mirrors->constants.items[i].from == address &&
        mirrors->buffer == driver_buffer_id(mirrors->constants.items[0].to))
      return mirrors->names.items[i];
  return NULL;
}

bool mirrors_notice(struct mirrors *list, const struct rdclink_use *use, const char *owner) {
  if (use->kind == RDCLINK_USE_ORDERED_NODE) refresh_reorder(use->graph, use->node);
  for (const struct mirrors *each = list; each; each = each->next) {
    const char *name = read_unseen(each, use->address);
    if (!name) continue;
    if (use->kind == RDCLINK_USE_EXPOSES) {
      refuse_unseen_launch(owner, name, "its address is now asked for, or a graph would write it");
      return false;
    }
    if (!or_explain(refresh_in_stream(each->constants, use->stream), owner)) return false;
    if (use->waits) DRIVER(cuStreamSynchronize, void *)(use->stream);
  }
  return true;
}
