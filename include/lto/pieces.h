/* Cuts the optimized PTX of a part into pieces for ptxas, which link with those of other parts. */
#pragma once

#include "lto/partition.h"

/* A piece is closed if it has no constants, and its kernels call only its own functions and the
 * system calls of PTX, directly. */
enum closure {
  PIECE_OPEN,
  PIECE_CLOSED,
  PIECE_NEEDS_PLACEMENT, /* it would be closed but for constants of other pieces */
};

struct lto_piece {
  struct bytes ptx;
  const struct module *origin; /* of its first root */
  const char *label;
  enum closure closure;
};
typedef ARRAY(struct lto_piece) lto_piece_list;

struct lto_cutting {
  const struct lto_program *program;
  const struct lto_part *part;
  struct arch arch;
  bool in_one_piece;
  bool can_close; /* otherwise every piece counts as open */
};

/* Fails if the PTX is not as the plan expects. */
problem lto_pieces_cut(struct arena *arena, const struct lto_cutting *cutting, struct bytes ptx,
                       lto_piece_list *pieces);
