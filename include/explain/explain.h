/* Says what is wrong with a link in the user's terms. */
#pragma once

#include "inputs/definitions.h"
#include "inputs/device_runtime.h"
#include "nvlink/link_job.h"

/* What the link was made of. */
struct evidence {
  struct context *context;
  const struct request *request;
  const struct inputs *inputs;
  module_list linked;
  library_list left_out; /* that keep their device code to themselves */
  struct device_runtime *runtime;
  bool is_advice; /* the link goes on, so faults are warnings */
  bool lto;
  bool has_lto_only; /* a module is only LTO IR, so its symbols are unknown */
};

/* device_symbols.c */
/* Reports each with its users and its likely cause. `arch` is NULL unless it was for one only. */
void explain_undefined(const struct evidence *evidence, import_list imports,
                       const struct arch *arch);
/* Reports what the modules import and none defines. Says nothing where LTO IR hides symbols. */
void explain_all_undefined(const struct evidence *evidence);
/* Whether they import a name that none defines. */
bool has_undefined(const struct evidence *evidence);
/* Whether they do, and load time could cure it: no input has such a name out of the link's reach.
 */
bool undefined_may_come_later(const struct evidence *evidence);
/* Reports each symbol that two modules define. Returns whether there was one. */
bool explain_duplicates(const struct evidence *evidence);

/* library_faults.c */
/* Warns if host code names a kernel or variable of the program, and cannot share its cudart. */
void explain_static_program(const struct evidence *evidence);
/* Warns of what a later link of the library's code would find. */
void explain_library_faults(const struct evidence *evidence, bool has_image);

/* private_copies.c */
/* Warns of each object without RDC that has a variable of its own under the name of one with RDC.
 */
void explain_private_copies(const struct evidence *evidence);
/* The same for one fatbin of linked code. `variables` leads from a name to where it is defined. */
void report_private_copies(struct context *context, const char *file, const struct fatbin *fatbin,
                           const struct map *variables, bool is_advice);

/* hidden_symbols.c */
/* After a failed host link: names the kernels and variables that a library hides from it. */
void explain_hidden_symbols(const struct evidence *evidence);

/* nvlink_messages.c */
/* Passes on what the tools said, each thing once. A failed job always gives an error. */
void explain_jobs(const struct evidence *evidence, nvlink_job_list jobs);

/* constant_bank.c */
struct bank;
/* As bank_add_module, for a module that no table lists yet. */
void count_constants(struct bank *bank, const struct module *module);
void explain_constant_bank(const struct evidence *evidence);
