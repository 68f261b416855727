/* A link in the making. It is checked first, so that the driver gets none that is known to fail. */
#ifndef RDCLINK_PLAN_DRAFT_H
#define RDCLINK_PLAN_DRAFT_H

#include "plan/walk.h"

typedef ARRAY(struct planned_link *) link_array;

/* Starts with its first three fields. */
struct draft {
  struct load_graph *graph;
  struct planned_link *base; /* that it extends, or NULL */
  const struct walk *walk;   /* without one, every variable counts as live */
  place_array modules;       /* that the base lacks */
  struct index symbols;
  uint64_t constant_size;
  struct finding problem;
};

/* False, with a problem, if it clashes with what is there. */
bool draft_add(struct draft *draft, struct place module);
/* Adds the device runtime if it is needed, and makes the nodes members. The links that they leave
 * must lose all their members. Frees the draft. */
struct planned_link *draft_commit(struct draft *draft, node_array nodes);
void draft_free(struct draft *draft);
/* Makes the nodes members of `link`, or of a new one, as draft_commit does. */
struct planned_link *link_gather(struct load_graph *graph, struct planned_link *link,
                                 node_array nodes);
/* Whether its members could be moved, or code added, without a launch having seen it. */
bool link_can_change(const struct load_graph *graph, const struct planned_link *link);
void link_array_add(link_array *links, struct planned_link *link);

#endif
