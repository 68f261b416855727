/* What the user asked for: rdclink's options, nvcc's, and the link line. */
#pragma once

#include "host/nvcc_line.h"
#include "inputs/role.h"

/* What becomes of the object. */
enum delivery {
  DELIVER_FILES,   /* it is written, for a host link that someone else runs */
  DELIVER_WRAPPED, /* it joins the user's host link, whose linker judges what rdclink cannot read */
  DELIVER_GROUP,   /* it is linked into a library by itself */
};

struct request {
  struct role role;
  enum delivery delivery;
  const char *binary;  /* that the object will be linked into; NULL if not known */
  string_list command; /* the wrapped one, as given */
  struct link_line line;
  struct device_options device;
  bool no_rpath, no_cache, explain_cache, empty_rules;
  bool no_image;             /* a library gets none unless its role needs one */
  bool tries_lto;            /* device LTO where the code allows it, and never a failure for that */
  const char *lto_failure;   /* why that was given up; NULL if it was not */
  string_list device_inputs; /* files for the device link alone */
  bool jit;                  /* export the entry point for code that is compiled at run time */
  bool host_link_follows;    /* this is a device link, and rdclink will also wrap the host link */
  string_list spares;        /* inputs for a device link that lacks a symbol without them */
  const char *program;       /* that will open this library; NULL if not known */
  const char *nvcc, *depfile, *group, *keep_object; /* NULL for none */
  string_list companions;                           /* "library=archive" */
  string_list ignored;                              /* see is_ignored */
  string_list host_compiler;                        /* with its flags; empty if not known */
};
