/* Follows the symbols of some binaries to the code that they need and the variables that they use.
 */
#ifndef RDCLINK_PLAN_WALK_H
#define RDCLINK_PLAN_WALK_H

#include "plan/finding.h"

struct step {
  struct place place, origin;
  uint32_t level;
};

/* Starts with `graph` and `unit`. */
struct walk {
  struct load_graph *graph;
  node_array unit;     /* the binaries that will share a link */
  bool unit_is_closed; /* otherwise an unplaced binary whose variables are used joins it */
  place_array omitted; /* their modules that are left out */

  place_array modules;    /* that the link must hold */
  place_array variables;  /* of other binaries, that the unit's kernels can reach */
  struct finding problem; /* the first */
  struct place culprit;   /* the kernel or variable that led to it */
  bool calls_indirectly;

  uint32_t stamp;
  ARRAY(struct step) steps;
};

/* It can run again, after a change to the unit. */
void walk_run(struct walk *walk);
/* With no unit: all the code and variables that the node and its dependencies have to offer. */
void walk_offer(struct walk *walk, struct node *node);
void walk_free(struct walk *walk);
bool walk_has_member(const struct walk *walk, const struct node *node);
/* Whether the unit's kernels can reach a variable of this module. */
bool walk_uses_state(const struct walk *walk, struct place module);
/* Whether they can reach this symbol. */
bool walk_reaches(const struct walk *walk, struct place symbol);
/* The definitions that these symbols of these binaries lead to. It spoils other walks' marks. */
place_array walk_from(struct load_graph *graph, node_array nodes, place_array symbols);

#endif
