/* One link: what was asked for, and what each pass has returned so far. */
#pragma once

#include "explain/explain.h"
#include "link/select.h"

/* What an image loses because unused code does not link. Each includes the one before. */
enum drops { DROPS_NOTHING, DROPS_KERNELS, DROPS_VARIABLES };

/* How an attempt differs from the first. attempts.c gives the reasons. */
struct way {
  enum drops drops;
  bool has_no_image, is_left_to_host_link;
  bool uses_pointers;                 /* to functions, in LTO IR of the binary itself */
  bool uses_all_code, only_by_import; /* see apart_questions */
};

/* What is known of an image that did not link. */
struct failure {
  nvlink_job_list jobs; /* if one of them failed; nothing has been said of that yet */
  bool is_in_code;      /* and not in a tool that crashed, or a full disk */
  bool lacks_symbol;
  enum drops cure; /* what to drop next, if unused code may be the cause */
};

struct archs {
  arch_list list;   /* none means that the driver compiles the PTX */
  bool are_lacking; /* in some module */
};

struct link {
  struct context *context;
  const struct request *request;
  const struct inputs *gathered;
  const struct toolkit *toolkit; /* NULL if there is none and none was needed */
  struct way way;
  const struct inputs *inputs; /* without the libraries that stay out of the image */
  bool is_sketch;              /* its table is only for the planner */
  const struct selection *selection;
  const struct selection *all; /* as if no library stayed out */
  struct archs archs;
  const struct image *image; /* NULL for a packed binary */
  struct failure failure;
};

static inline const struct evidence *evidence_of(const struct link *link,
                                                 const struct inputs *inputs,
                                                 const struct selection *selection) {
  const struct evidence evidence = {.context = link->context,
                                    .request = link->request,
                                    .inputs = inputs,
                                    .linked = selection->linked,
                                    .left_out = selection->left_out,
                                    .runtime = selection->runtime,
                                    .lto = selection->lto,
                                    .has_lto_only = selection->has_lto_only};
  return arena_copy(link->context->arena, &evidence, sizeof evidence);
}
#define link_evidence(link) evidence_of(link, (link)->inputs, (link)->selection)
/* For what concerns the host link, in which all libraries take part. */
#define host_link_evidence(link) evidence_of(link, (link)->gathered, (link)->all)
