#pragma once

#include "abi/state.h"
#include "runtime/late/refresh.h"

/* The mirrors of one loaded cubin. Starts zeroed, and is never freed once it is watched. */
struct mirrors {
  mirrored_array constants;
  const char *unwatched; /* a constant whose binary does not tell of its writes, or NULL */
  uint64_t buffer;       /* that holds them, to tell when they are gone */
  ARRAY(const char *) names;
  atomic_bool is_let_go;
  struct mirrors *next;
};

/* `binding` is NULL for a constant that nothing writes. */
void mirrors_add(struct mirrors *mirrors, const char *name, const struct rdclink_binding *binding,
                 struct mirrored constant);
/* Adds them to those of a late link. */
void mirrors_watch(struct mirrors *mirrors, struct mirrors *_Atomic *list);
/* Sees to it that a kernel that reads them, and is used in this way, finds them up to date.
 * Otherwise it says why, with `owner` as the binary, and returns false. */
bool mirrors_prepare(struct mirrors *mirrors, const struct rdclink_use *use, const char *owner);
/* For a list of them, as rdclink_late.notice. */
bool mirrors_notice(struct mirrors *list, const struct rdclink_use *use, const char *owner);
