/* One link: what was asked for, and what each pass has returned so far. */
#ifndef RDCLINK_LINK_LINK_H
#define RDCLINK_LINK_LINK_H

#include "explain/explain.h"
#include "link/select.h"

struct link {
  struct context *context;
  const struct request *request;
  const struct inputs *inputs;
  const struct toolkit *toolkit; /* NULL if there is none and none was needed */
  const struct selection *selection;
  const struct image *image; /* NULL for a packed binary */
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

#endif
