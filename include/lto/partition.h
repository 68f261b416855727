/* Divides a program into parts. Each is optimized by itself, from just the modules that it reaches.
 */
#pragma once

#include "lto/program.h"

struct lto_part {
  lto_symbol_list roots;   /* what it must define, module by module */
  lto_symbol_list reached; /* those, and all that they use */
  module_list modules;     /* that define any of them */
  bool has_pinned;
  bool is_worth_its_cost;   /* see cost.c; not known where the number of parts is given */
  bool serves_machine_code; /* so the optimizer must keep what is visible */
  const char *label;        /* "a.cu in liba.so, and 2 more" */
};
typedef ARRAY(struct lto_part) lto_part_list;

/* `limit` is the most parts, or 0 for as many as are worth their cost. */
lto_part_list lto_partition(struct arena *arena, const struct lto_program *program, size_t limit);
/* nvlink's options that name what the part keeps, as the text of a file. */
struct bytes lto_part_selection(struct arena *arena, const struct lto_part *part);
