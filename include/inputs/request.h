/* What the user asked for: rdclink's options, nvcc's, and the link line. */
#ifndef RDCLINK_INPUTS_REQUEST_H
#define RDCLINK_INPUTS_REQUEST_H

#include "host/nvcc_line.h"

/* What the object is for. */
enum product {
  PRODUCT_IMAGE,  /* a binary with an image of its own */
  PRODUCT_PACKED, /* a binary that joins another's image */
  PRODUCT_GROUP,  /* the library of a group */
};

struct request {
  struct link_line line;
  struct device_options device;
  enum product product;
  const char *binary; /* that the object will be linked into; NULL if not known */
  bool is_library;
  bool wrapping; /* rdclink runs the host link, so what it cannot read is the linker's to judge */
  bool resolve, plugin, separate, no_rpath, no_cache, explain_cache, empty_rules;
  const char *nvcc, *depfile, *group, *keep_object; /* NULL for none */
  string_list companions;                           /* "library=archive" */
  string_list host_compiler;                        /* with its flags; empty if not known */
};

#endif
