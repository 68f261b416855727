/* All __constant__ variables of a link share one bank of 64 KiB. Two libraries with 40 KiB each
 * work apart and fail together, so the sum decides who may share a link. A linker keeps one copy of
 * a module that comes twice, and of a template's constant that many modules define. */
#include "plan/bank.h"

void bank_add(struct bank *bank, uint64_t key, uint64_t size) {
  if (!size || index_first(&bank->counted, key)) return;
  if (bank->below && index_first(&bank->below->counted, key)) return;
  index_add(&bank->counted, key, (struct place){0});
  bank->size += size;
}

uint32_t bank_weak_size(struct place symbol) {
  const uint32_t *sizes = table_part(symbol.node->table, symbol.node->v2->weak_sizes);
  return sizes ? sizes[symbol.symbol] : 0;
}

void bank_add_module(struct bank *bank, struct place module) {
  bank_add(bank, place_module_key(module), place_code(module)->constant_size);
  if (module.node->v2 && module.node->v2->weak_sizes)
    EACH_SYMBOL (each, module) bank_add(bank, place_symbol(each)->key, bank_weak_size(each));
}

bool bank_is_full(const struct bank *bank) {
  return bank->size + (bank->below ? bank->below->size : 0) > CONSTANT_BANK_SIZE;
}
