/* Chooses the modules of the image, and those of this binary's table. */
#pragma once

#include "inputs/device_runtime.h"

/* A module, with its rdclink_module_flag bits as this link sees them. */
struct choice {
  const struct module *module;
  uint32_t flags;
};
typedef ARRAY(struct choice) choice_list;

/* A copy of a module whose variables stay in the library that nvcc linked. */
static inline bool choice_is_borrowed(struct choice choice) {
  return (choice.flags & RDCLINK_MODULE_COPIED) && (choice.flags & RDCLINK_MODULE_STATEFUL);
}

struct selection {
  choice_list listed;         /* in the table, sorted by id */
  module_list linked;         /* for nvlink, each once; without the device runtime */
  library_list libraries;     /* with tables, whose modules are linked */
  library_list left_out;      /* that keep their device code to themselves */
  const struct module *devrt; /* NULL if nothing needs it */
  const char *devrt_path;
  struct device_runtime *runtime; /* to ask, whether needed or not */
  bool shares;                    /* a shared library's code is linked */
  bool lto, debug;                /* asked for, or shown by the code */
  bool has_lto_only;              /* a module is only LTO IR, so its symbols are unknown */
  struct map by_id;               /* to the `struct choice` of each of `linked` */
};

/* `toolkit` may be NULL. */
const struct selection *modules_select(struct context *context, const struct request *request,
                                       const struct inputs *inputs, const struct toolkit *toolkit);
/* Device LTO is always given the device runtime, and only its image shows whether that was used.
 * If not, the result leaves it out of the table, and so out of the binary. */
const struct selection *selection_after_lto(struct arena *arena, const struct selection *selection,
                                            bytes_list image_entries);
/* For an image that hides its function pointers: the table tells of them in its place. */
const struct selection *selection_with_pointers(struct arena *arena,
                                                const struct selection *selection);
/* The modules of the table that the binary holds itself, which its companion repeats. */
module_list selection_own_modules(struct arena *arena, const struct selection *selection);
