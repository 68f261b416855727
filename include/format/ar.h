/* Static archives: libarchive for the usual kinds, and a reader for thin ones, which it lacks. */
#ifndef RDCLINK_FORMAT_AR_H
#define RDCLINK_FORMAT_AR_H

#include "base/text.h"

struct ar_member {
  const char *name;      /* in a thin archive, a path from the archive's folder */
  struct bytes contents; /* points into the archive; empty in a thin one */
};

struct ar_file {
  bool thin;
  struct bytes index; /* of symbols; empty if it has none */
  VECTOR(struct ar_member) members;
};

bool ar_is(struct bytes bytes);
/* Stops after the index if `wanted` is given and no symbol there contains it. */
problem ar_read(struct arena *arena, struct bytes bytes, const char *wanted, struct ar_file *file);

struct ar_source {
  const char *name; /* at most 15 bytes, without a slash */
  bytes_list pieces;
};
typedef VECTOR(struct ar_source) ar_source_list;

/* Deterministic, without an index. The result refers to the sources' pieces. */
problem ar_write(struct arena *arena, ar_source_list sources, bytes_list *result);

#endif
