#pragma once

#include "plan/graph.h"

/* What only the link knows. */
struct apart_questions {
  /* Whether host code of other binaries can name this kernel or variable. */
  bool (*is_exported)(const struct apart_questions *questions, struct place symbol);
  /* Whether one image would serve either of them worse than its own. */
  bool (*differ)(const struct apart_questions *questions, node_array main, node_array family);
};

/* For a graph of one binary and then its libraries, none placed: those that should stay out of its
 * image. The caller releases them. */
node_array apart_choose(struct load_graph *graph, const struct apart_questions *questions);
