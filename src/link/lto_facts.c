/* LTO IR shows no symbols, so the planner cannot see who has a reason to share an image with it. A
 * library's own image shows nearly as much. Of the binary that is being linked there is only the
 * host code, in which a variable that others may have too is a weak object. */
#include "link/lto_facts.h"

#include "format/state.h"

enum { TAKES = RDCLINK_CODE_TAKES_ADDRESSES, CALLS = RDCLINK_CODE_CALLS_INDIRECTLY };

static void add_variable(struct arena *arena, struct lto_facts *facts, const char *name) {
  if (map_add(arena, &facts->by_name, name, name)) PUSH(arena, facts->variables, name);
}

/* An object of an empty class has one byte, and nothing to share. */
static void read_image(struct arena *arena, const struct library *library,
                       struct lto_facts *facts) {
  struct code code;
  if (code_read(arena, &library->tables.items[0].image, &code)) return;
  facts->pointers = (code.takes_addresses ? TAKES : 0U) | (code.calls_indirectly ? CALLS : 0U);
  EACH (symbol, code.symbols) {
    if (!symbol_is_data(symbol) || !symbol_is_visible(symbol)) continue;
    const struct elf_symbol *host = library_symbol(arena, library, symbol->name);
    const bool is_its_own = host && host->bind == STB_GLOBAL;
    if (!is_its_own && !state_is_the_compilers(symbol) && symbol->size > 1)
      add_variable(arena, facts, symbol->name);
  }
}

static void read_host_code(struct arena *arena, module_list modules, struct lto_facts *facts) {
  EACH (module, modules)
    if ((*module)->host)
      EACH (symbol, elf_file_host_symbols(arena, (*module)->host))
        if (symbol->type == STT_OBJECT && symbol->bind != STB_LOCAL && symbol->bind != STB_GLOBAL)
          add_variable(arena, facts, symbol->name);
}

const struct lto_facts *lto_facts_find(struct arena *arena, const struct node *node,
                                       const struct library *library, module_list modules,
                                       bool uses_pointers) {
  struct lto_facts *facts = NEW(arena, struct lto_facts);
  struct node bare = {.table = node->table, .v2 = node->v2};
  if (!node_is_opaque(node)) {
    facts->pointers = node_code_flags(&bare) & (TAKES | CALLS);
    EACH_MODULE (module, &bare)
      EACH_SYMBOL (each, module)
        if (SYMBOL_IS(each, STATE) && SYMBOL_IS(each, WEAK))
          add_variable(arena, facts, place_name(each));
    return facts;
  }
  facts->pointers = library || uses_pointers ? TAKES | CALLS : 0;
  if (!library)
    read_host_code(arena, modules, facts);
  else if (library->tables.items[0].has_image)
    read_image(arena, library, facts);
  EACH_MODULE (module, &bare)
    if (MODULE_IS(module, POINTERS)) facts->pointers = TAKES | CALLS;
  return facts;
}

bool lto_facts_meet(const struct lto_facts *one, const struct lto_facts *other,
                    bool is_dependency) {
  EACH (name, one->variables)
    if (map_get(&other->by_name, *name)) return true;
  const bool can_call =
      one->pointers && other->pointers && (one->pointers | other->pointers) == (TAKES | CALLS);
  return can_call && (is_dependency || (one->pointers & other->pointers) != (TAKES | CALLS));
}
