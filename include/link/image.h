/* Links the selected modules for each architecture, and joins the results into one fatbin. */
#pragma once

#include "link/link.h"

struct image {
  bytes_list entries;  /* of its fatbin */
  bool pruned;         /* by host references, although shared libraries take part */
  string_list dropped; /* the kernels that this cost */
};

/* NULL after an error, or with `failure` filled in, of which nothing is said. */
const struct image *image_link(const struct link *link, arch_list archs, struct failure *failure);
/* Reports the link's `failure`, if it has one. */
void image_explain_failure(const struct link *link);
