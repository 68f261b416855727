#pragma once

#include "plan/graph.h"

/* Which families that have no image may join this one. The driver cannot link LTO IR. */
enum hospitality { TAKES_NO_GUESTS, TAKES_LTO_GUESTS, TAKES_ANY_GUEST };

/* What only the link knows. */
struct apart_questions {
  enum hospitality hospitality;
  bool only_by_import; /* no other reason counts */
  bool uses_all_code;  /* of the binary itself, though nvlink may drop some */
  /* For two of which one has only LTO IR: whether they may share a variable, or call each other. */
  bool (*seem_related)(const struct node *one, const struct node *other);
  /* Whether one image would have the wrong architectures for either. */
  bool (*differ)(node_array main, node_array family);
};

/* For a graph of one binary and then its libraries, none placed: those that stay out of its image.
 * The caller releases them. */
node_array apart_choose(struct load_graph *graph, const struct apart_questions *questions);
