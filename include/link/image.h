/* Links the selected modules for each architecture, and joins the results into one fatbin. */
#ifndef RDCLINK_LINK_IMAGE_H
#define RDCLINK_LINK_IMAGE_H

#include "link/link.h"

struct image {
  bytes_list entries;  /* of its fatbin */
  bool pruned;         /* by host references, although shared libraries take part */
  string_list dropped; /* the kernels that this cost */
};

/* NULL after an error. */
const struct image *image_link(const struct link *link, arch_list archs);
/* Whether an image would link, found out without a word to the user. */
bool image_is_possible(const struct link *link, arch_list archs);

#endif
