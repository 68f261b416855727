/* Where the host linker would look for libraries. */
#pragma once

#include "host/driver_plan.h"
#include "inputs/library.h"
#include "inputs/request.h"

/* Starts zeroed but for its first two fields. The driver and the linker are each asked at most
 * once, and only when their answer is needed. */
struct search {
  struct context *context;
  const struct request *request;
  bool asked_driver, asked_linker;
  const struct driver_plan *plan;
  string_list linker_folders;
  string_list script_folders; /* of SEARCH_DIR in the scripts read so far */
};

/* NULL if there is no driver to ask, or it does not answer. */
const struct driver_plan *search_plan(struct search *search);
/* NULL for none. */
const char *search_sysroot(struct search *search);
/* The file of -lname or -l:file, or NULL. Passes over libraries for another machine, unless
 * `machine` is EM_NONE. */
const char *search_library(struct search *search, const char *name, bool static_only,
                           uint16_t machine);
/* The folders for -l that are known without further questions, and then the system's usual ones. */
string_list search_folders(const struct search *search, uint16_t machine);
/* The folders for what the named libraries need. */
struct library_search search_for_dependencies(struct search *search, uint16_t machine,
                                              library_list named);
