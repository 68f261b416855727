#pragma once

#include "plan/reach.h"

/* Starts with its first three fields. */
struct draft {
  struct load_graph *graph;
  struct planned_link *base; /* that it extends, or NULL */
  const struct reach *reach; /* without one, every variable counts as used */
  place_array modules;       /* that the base lacks */
  struct index symbols;
  struct bank bank;
  struct finding problem; /* the first */
};

void draft_add(struct draft *draft, struct place module);
/* Makes it a link, with the nodes as members. NULL if it has a problem. Frees the draft. */
struct planned_link *draft_commit(struct draft *draft, node_array nodes);
/* Gives its modules to a link, whatever its problem. Frees the draft. */
void draft_move(struct draft *draft, struct planned_link *link);
void draft_free(struct draft *draft);
/* Commits a draft of the modules and members of `reach`. Without one, sets `problem`. */
struct planned_link *link_of_reach(const struct reach *reach, struct planned_link *base,
                                   struct finding *problem);
/* Makes the nodes members of `link`, or of a new one. The links that they leave are freed, and so
 * must lose all their members. */
struct planned_link *link_gather(struct load_graph *graph, struct planned_link *link,
                                 node_array nodes);
/* For a link that does not exist yet: frees it, and refuses its members. */
void link_give_up(struct load_graph *graph, struct planned_link *link);
/* Whether its members could be moved, or code added, without a launch having seen it. */
bool link_can_change(const struct load_graph *graph, const struct planned_link *link);
