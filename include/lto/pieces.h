/* Cuts the optimized PTX of a part into pieces for ptxas, which link with those of other parts. */
#pragma once

#include "lto/literals.h"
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
  bool has_kernels;
  bool names_other_code; /* a function that another piece defines */
  bool moves_registers;  /* between warps, which ptxas allows only in a closed piece */
};
typedef ARRAY(struct lto_piece) lto_piece_list;

struct lto_cutting {
  const struct lto_program *program;
  const struct lto_part *part;
  struct arch arch;
  bool in_one_piece;
  bool can_close; /* otherwise every piece counts as open */
  bool gathers;   /* the roots of small modules share a piece */
  struct literals *literals;
};

/* Claims the weak symbols that it has and no part has claimed yet. Fails if the PTX is not as the
 * plan expects. */
problem lto_pieces_cut(struct arena *arena, const struct lto_cutting *cutting, struct bytes ptx,
                       lto_piece_list *pieces);
