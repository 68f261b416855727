/* Read-only data without a name that parts could share: strings, and the tables of functions. */
#pragma once

#include "format/ptx/outline.h"

/* Starts zeroed. */
struct literals {
  struct map by_name;
  ARRAY(struct literal) all;
  struct bytes header; /* of the PTX that they came from */
};

struct literal {
  const char *name, *definition;
};

/* Notes the variable that this passage defines. Returns its name in the whole program. */
const char *literals_add(struct arena *arena, struct literals *literals,
                         const struct ptx_outline *outline, const struct ptx_passage *passage);
/* Appends the text, with each name that the map has replaced by what it gives. */
void literals_rename(struct buffer *text, struct bytes from, const struct map *names);
/* PTX that defines them all; empty if there are none. */
struct bytes literals_piece(struct arena *arena, struct literals *literals);
