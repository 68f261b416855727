/* All __constant__ variables of an image share one bank of 64 KiB. */
#include <string.h>

#include "explain/explain.h"
#include "plan/bank.h"

struct tenant {
  const char *file;
  uint64_t size;
  symbol_list variables;
};

static int compare_tenants(const void *left, const void *right) {
  const struct tenant *a = *(struct tenant *const *)left, *b = *(struct tenant *const *)right;
  return a->size == b->size ? strcmp(a->file, b->file) : (a->size < b->size) - (a->size > b->size);
}

static int compare_variables(const void *left, const void *right) {
  const struct device_symbol *a = left, *b = right;
  return a->size == b->size ? strcmp(a->name, b->name) : (a->size < b->size) - (a->size > b->size);
}

void count_constants(struct bank *bank, const struct module *module) {
  bank_add(bank, fatbin_hash(&module->fatbin).low, module_own_constant_size(module));
  EACH (symbol, module_code(module)->symbols)
    if (symbol->kind == SYMBOL_CONSTANT && symbol->linkage == LINKAGE_WEAK)
      bank_add(bank, rdclink_key(symbol->name), symbol->size);
}

void explain_constant_bank(const struct evidence *evidence) {
  enum { MOST_VARIABLES = 3 };
  struct arena *arena = evidence->context->arena;
  ARRAY(struct tenant *) tenants = {0};
  struct map by_file = {0};
  struct bank bank = {0};
  EACH (module, evidence->linked) {
    const uint64_t before = bank.size;
    count_constants(&bank, *module);
    if (bank.size == before) continue;
    const struct tenant newcomer = {.file = module_container(*module)};
    if (map_add(arena, &by_file, newcomer.file, arena_copy(arena, &newcomer, sizeof newcomer)))
      PUSH(arena, tenants, map_get(&by_file, newcomer.file));
    struct tenant *tenant = map_get(&by_file, newcomer.file);
    tenant->size += bank.size - before;
    EACH (symbol, module_code(*module)->symbols)
      if (symbol->kind == SYMBOL_CONSTANT && symbol->linkage != LINKAGE_UNDEFINED)
        PUSH(arena, tenant->variables, *symbol);
  }
  index_free(&bank.counted);
  SORT(tenants, compare_tenants);
  EACH (each, tenants) {
    struct tenant *tenant = *each;
    SORT(tenant->variables, compare_variables);
    string_list largest = {0};
    for (size_t i = 0; i < tenant->variables.count && i < MOST_VARIABLES; i++) {
      const struct device_symbol *variable = &tenant->variables.items[i];
      PUSH(arena, largest,
           text_format(arena, "%s (%ju)", symbol_demangle(arena, variable->name),
                       (uintmax_t)variable->size));
    }
    diag_detail(evidence->context, "%ju bytes in %s: %s", (uintmax_t)tenant->size, tenant->file,
                text_join(arena, largest, ", "));
  }
  diag_hint(evidence->context,
            "make large tables `__device__ const`, or give an unrelated library its "
            "own image with --separate (RDCLINK_SEPARATE)");
}
