/* One link: what was asked for, and what each pass has returned so far. */
#pragma once

#include "explain/explain.h"
#include "link/select.h"

/* How an attempt differs from the first. attempts.c gives the reasons. */
struct way {
  bool lto_is_whole, prunes, has_no_image, is_left_to_host_link;
};

/* What is known of an image that did not link. */
struct failure {
  nvlink_job_list jobs; /* if one of them failed; nothing has been said of that yet */
  bool in_parts;        /* device LTO in parts gave up */
  bool may_be_dead_code, lacks_symbol;
};

struct link {
  struct context *context;
  const struct request *request;
  const struct inputs *inputs;
  const struct toolkit *toolkit; /* NULL if there is none and none was needed */
  struct way way;
  const struct selection *selection;
  const struct image *image; /* NULL for a packed binary */
  struct failure failure;
};

static inline const struct evidence *link_evidence(const struct link *link) {
  const struct selection *selection = link->selection;
  const struct evidence evidence = {.context = link->context,
                                    .request = link->request,
                                    .inputs = link->inputs,
                                    .linked = selection->linked,
                                    .left_out = selection->left_out,
                                    .runtime = selection->runtime,
                                    .lto = selection->lto,
                                    .has_lto_only = selection->has_lto_only};
  return arena_copy(link->context->arena, &evidence, sizeof evidence);
}
