/* Links the selected modules for each architecture, and joins the results into one fatbin. */
#pragma once

#include "link/link.h"

struct image {
  bytes_list entries;  /* of its fatbin */
  bool pruned;         /* by host references, although other binaries may use its code */
  bool is_by_nvcc;     /* taken from an earlier device link */
  bool is_unfolded;    /* device LTO has kept each variable that its kernels use */
  bool is_in_parts;    /* its device LTO is, for every architecture */
  bool hides_pointers; /* to functions, which work only inside it */
  string_list dropped; /* the kernels and variables that pruning cost */
};

/* NULL after an error, or with `failure` filled in, of which nothing is said. */
const struct image *image_link(const struct link *link, struct failure *failure);
/* Reports the link's `failure`, if it has one. */
void image_explain_failure(const struct link *link);
