/* The names by which a module's host code refers to its kernels and variables. */
#pragma once

#include "base/map.h"
#include "base/text.h"

/* An index of one list of them. Starts zeroed. */
struct reference_index {
  const uint8_t *of;     /* the list that it was made from */
  struct map by_name;    /* those without a star */
  struct map by_ending;  /* by what follows the last star */
  string_list remaining; /* which must be tried one by one */
};

/* `list` is strings that each end with a NUL. */
bool references_include(struct arena *arena, struct reference_index *index, struct bytes list,
                        const char *name);
