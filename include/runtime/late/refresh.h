#pragma once

#include "plan/array.h"

/* A __constant__ in use, and its mirror in another link. */
struct mirrored {
  void *to;
  const void *from;
  size_t size;
};
typedef ARRAY(struct mirrored) mirrored_array;

/* Each of these returns whether it worked. */
/* Brings the mirrors up to date, in the order of the stream. */
bool refresh_in_stream(mirrored_array constants, void *stream);
/* The same in a graph: before this node, and after all that it depends on. */
bool refresh_before_node(mirrored_array constants, void *graph, void *node);
/* Restores that order after the node has gained a dependency. */
bool refresh_reorder(void *graph, void *node);
bool refresh_precedes(mirrored_array constants, void *node);
