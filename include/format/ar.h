/* Static archives: GNU's, BSD's and thin ones. */
#pragma once

#include "base/map.h"
#include "base/text.h"

struct ar_member {
  const char *name;      /* in a thin archive, a path from the archive's folder */
  struct bytes contents; /* points into the archive; empty in a thin one */
  uint64_t origin;       /* unless 0, `name` is an archive, and this the offset of a member there */
};

struct ar_file {
  bool thin;
  struct bytes index; /* of symbols; empty if it has none */
  ARRAY(struct ar_member) members;
};

bool ar_is(struct bytes bytes);
/* Stops after the index if `wanted` is given and no symbol there contains it. After a problem,
 * `file` has the members before it. */
problem ar_read(struct arena *arena, struct bytes bytes, const char *wanted, struct ar_file *file);
/* Whether the index lists a key of `names`. */
bool ar_lists_any(struct arena *arena, struct bytes bytes, const struct map *names);
/* The contents of the member at this offset, or for 0 of the first; empty if it is not there. */
struct bytes ar_member_at(struct arena *arena, struct bytes bytes, uint64_t origin);

struct ar_source {
  const char *name; /* at most 15 bytes, without a slash; or "/" for an index */
  bytes_list pieces;
};
typedef ARRAY(struct ar_source) ar_source_list;

/* Deterministic. The result refers to the sources' pieces. */
problem ar_write(struct arena *arena, ar_source_list sources, bytes_list *result);
