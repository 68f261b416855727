/* Puts binaries into the images that were linked for them, where those are up to date. */
#ifndef RDCLINK_PLAN_IMAGES_H
#define RDCLINK_PLAN_IMAGES_H

#include "plan/finding.h"

/* A program's image comes first, then a group's, then the one that covers the most. */
void images_place(struct load_graph *graph, finding_array *findings);
/* Whether the image of `holder` has the present code of `node`. */
bool image_covers(const struct node *holder, const struct node *node);
/* Whether it covers both, and was linked for them and not for others with their code. */
bool image_unites(const struct load_graph *graph, const struct node *holder, const struct node *one,
                  const struct node *other);
/* The loaded library with the device code that `user` was linked against, or NULL. */
struct node *wanted_node(const struct load_graph *graph, const struct node *user,
                         const struct rdclink_wanted *wanted);

#endif
