/* Estimates what a part costs beyond its share of nvlink's own link. */
#pragma once

#include "lto/program.h"

/* Of the part that is being gathered, in microseconds. */
struct lto_cost {
  const struct lto_program *program;
  bool *stays_whole; /* for each symbol: no part inlines it, or only into such a one */
  size_t *symbol_part, *module_part; /* for each: the number of the last part that has it, from 1 */
  size_t part;
  uint64_t work, overhead;
};

struct lto_cost lto_cost_start(struct arena *arena, const struct lto_program *program);
/* Adds the symbols that some roots reach. */
void lto_cost_add(struct lto_cost *cost, lto_symbol_list reached);
/* Whether the part does enough to pay for itself. If so, the next one begins. */
bool lto_cost_end_part(struct lto_cost *cost);
