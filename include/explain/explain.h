/* Says what is wrong with a link in the user's terms. */
#ifndef RDCLINK_EXPLAIN_EXPLAIN_H
#define RDCLINK_EXPLAIN_EXPLAIN_H

#include "inputs/definitions.h"
#include "nvlink/link_job.h"

/* What the passes before the image have found. */
struct scene {
  struct context *context;
  const struct request *request;
  const struct inputs *inputs;
  const struct selection *selection;
  const struct toolkit *toolkit;
};

/* explain_symbols.c */
/* Reports each with its users and its likely cause. `arch` is NULL unless it was for one only. */
void explain_undefined(const struct scene *scene, import_list imports, const struct arch *arch);
/* Reports what the modules import and none defines. Says nothing where LTO IR hides symbols. */
void explain_all_undefined(const struct scene *scene);
/* Reports the symbols that are lost with the modules that lack this architecture. */
void explain_missing_arch(const struct scene *scene, struct arch arch);
/* Reports each symbol that two modules define. Returns whether there was one. */
bool explain_duplicates(const struct scene *scene);

/* explain_nvlink.c */
/* Passes on what the tools said, each thing once. A failed slice always gives an error. */
void explain_slices(const struct scene *scene, slice_list slices);

/* explain_constants.c */
void explain_constant_bank(const struct scene *scene);

#endif
