/* Each part starts the tools, reads the modules that it reaches, and optimizes all that it calls. A
 * function that is inlined is optimized again in each kernel in any case. One that is not, such as
 * a virtual function, is optimized once by nvlink's own link, but once by each part that reaches
 * it. Ten small files that construct one class would so take six times as long.
 *
 * So a part takes in further modules until such overhead is a small share of its work. The rates
 * are those of CUDA 13 on one core; only their ratios matter. */
#include "lto/cost.h"

enum {
  STARTING_TOOLS = 35000,
  COMPILING_A_BYTE = 3,   /* of PTX */
  BYTES_READ_IN_ONE = 25, /* microsecond */
  LARGEST_INLINED = 32 << 10,
  WORK_FOR_OVERHEAD = 5,
};

/* The compiler has left a call inside one module, so the linker will leave it too. */
static void find_uninlined(struct arena *arena, const struct lto_program *program, bool *found) {
  lto_symbol_list uninlined = {0};
  EACH (user, program->symbols)
    EACH (each, (*user)->uses) {
      struct lto_symbol *used = *each;
      if (used->item->symbol.kind != SYMBOL_FUNCTION || found[used->index]) continue;
      found[used->index] = used->address_taken || used->module == (*user)->module ||
                           used->item->symbol.linkage != LINKAGE_GLOBAL ||
                           used->item->text_size > LARGEST_INLINED;
      if (found[used->index]) PUSH(arena, uninlined, used);
    }
  lto_symbols_follow(arena, &uninlined, found);
}

struct lto_cost lto_cost_start(struct arena *arena, const struct lto_program *program) {
  const struct lto_cost cost = {
      .program = program,
      .stays_whole = arena_alloc(arena, program->symbols.count),
      .symbol_part = arena_alloc(arena, program->symbols.count * sizeof(size_t)),
      .module_part = arena_alloc(arena, program->modules.count * sizeof(size_t)),
      .part = 1,
      .overhead = STARTING_TOOLS};
  find_uninlined(arena, program, cost.stays_whole);
  return cost;
}

static uint64_t size_of(const struct lto_module *module) {
  uint64_t size = 0;
  EACH (item, module->outline.items) size += item->text_size;
  return size;
}

void lto_cost_add(struct lto_cost *cost, lto_symbol_list reached) {
  EACH (each, reached) {
    const struct lto_symbol *symbol = *each;
    size_t *last = &cost->symbol_part[symbol->index], *read = &cost->module_part[symbol->module];
    if (*read && *read != cost->part)
      cost->overhead += size_of(&cost->program->modules.items[symbol->module]) / BYTES_READ_IN_ONE;
    *read = cost->part;
    if (*last == cost->part) continue;
    const bool is_repeated = *last && cost->stays_whole[symbol->index];
    *(is_repeated ? &cost->overhead : &cost->work) += symbol->item->text_size * COMPILING_A_BYTE;
    *last = cost->part;
  }
}

bool lto_cost_end_part(struct lto_cost *cost) {
  if (cost->work < cost->overhead * WORK_FOR_OVERHEAD) return false;
  cost->part++;
  cost->work = 0;
  cost->overhead = STARTING_TOOLS;
  return true;
}
