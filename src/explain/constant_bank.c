/* All __constant__ variables of an image share one bank of 64 KiB. */
#include <string.h>

#include "explain/explain.h"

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

void explain_constant_bank(const struct evidence *evidence) {
  enum { MOST_VARIABLES = 3 };
  struct arena *arena = evidence->context->arena;
  VECTOR(struct tenant *) tenants = {0};
  struct map by_file = {0}, counted = {0};
  FOR_EACH (module, evidence->linked) {
    const char *file = module_container(*module);
    const symbol_list symbols = module_symbols(*module);
    FOR_EACH (symbol, symbols) {
      if (symbol->kind != SYMBOL_CONSTANT || symbol->linkage == LINKAGE_UNDEFINED ||
          (symbol->linkage == LINKAGE_WEAK && !map_add(arena, &counted, symbol->name, NULL)))
        continue;
      if (!map_get(&by_file, file)) {
        PUSH(arena, tenants,
             arena_copy(arena, &(struct tenant){.file = file}, sizeof(struct tenant)));
        map_add(arena, &by_file, file, tenants.items[tenants.count - 1]);
      }
      struct tenant *tenant = map_get(&by_file, file);
      tenant->size += symbol->size;
      PUSH(arena, tenant->variables, *symbol);
    }
  }
  SORT(tenants, compare_tenants);
  FOR_EACH (each, tenants) {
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
