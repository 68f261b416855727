/* The optimizer takes each part for the whole program. It folds a variable that the part does not
 * write, changes the layout of one that it does, and gives each function an address of its own.
 * -variables-used stops that, but only for variables that host code could name. So:
 *
 *   kernels, and variables that host code could name      are owned by one part
 *   functions whose address is taken, and vtables         belong to the first part that has them
 *   statics in functions, if they may change              pin all their users into one part
 *   shared memory that code of two parts could meet in    does too
 *
 * Everything else is copied. To keep statics for other binaries, they are made roots: such a part
 * is optimized with all of its visible functions, and so with every function that could write them.
 */
#include "lto/program.h"

#include <string.h>

#include "format/state.h"

enum { LARGEST_FOLDED = 256 };

/* A function's constant for initializing an aggregate has its linkage, and its mangled name with
 * "$42" behind. No mangled name ends that way. */
static bool is_initializer(const struct ptx_item *item) {
  const char *name = item->symbol.name, *mark = strrchr(name, '$');
  return text_starts(name, "_Z") && mark && mark[1] && !mark[1 + strspn(mark + 1, "0123456789")];
}

/* nvcc gives its prefix to the statics that it registers. */
static bool host_could_name(const struct ptx_item *item) {
  const struct device_symbol *symbol = &item->symbol;
  return symbol_is_data(symbol) && !item->is_shared && !symbol_is_in_function(item->symbol.name) &&
         !symbol_is_vtable(item->symbol.name) && !is_initializer(item) &&
         (symbol->linkage != LINKAGE_LOCAL || symbol_plain_name(symbol->name) != symbol->name);
}

bool lto_item_may_be_hidden_state(const struct ptx_item *item) {
  if (item->symbol.kind != SYMBOL_VARIABLE || item->is_shared) return false;
  return !host_could_name(item) && !state_is_the_compilers(&item->symbol);
}

bool lto_item_is_hidden_state(const struct ptx_item *item, unsigned accesses) {
  return lto_item_may_be_hidden_state(item) && state_code_may_write(&item->symbol, accesses, false);
}

static bool may_be_folded_or_hidden(const struct ptx_item *item) {
  return lto_item_may_be_hidden_state(item) ||
         (host_could_name(item) && item->symbol.size <= LARGEST_FOLDED);
}

bool lto_module_read(struct arena *arena, struct bytes ptx, bool prune, struct lto_module *module) {
  if (!ptx_outline_read(arena, ptx, &module->outline)) return false;
  ptx_outline_find_accesses(&module->outline,
                            prune ? may_be_folded_or_hidden : lto_item_may_be_hidden_state);
  module->outline.text = (struct bytes){0};
  module->outline.passages.count = 0;
  return true;
}

struct lto_symbol *lto_program_find(const struct lto_program *program, const char *name) {
  struct lto_symbol *symbol = map_get(&program->by_name, name);
  return symbol && !symbol->is_ambiguous ? symbol : NULL;
}

void lto_symbols_follow(struct arena *arena, lto_symbol_list *reached, bool *seen) {
  for (size_t i = 0; i < reached->count; i++)
    EACH (used, reached->items[i]->uses) {
      if (seen[(*used)->index] || (*used)->item->symbol.kind == SYMBOL_KERNEL) continue;
      seen[(*used)->index] = true;
      PUSH(arena, *reached, *used);
    }
}

static struct lto_symbol *add_symbol(struct arena *arena, struct lto_program *program,
                                     const struct ptx_item *item, size_t module) {
  struct lto_symbol *symbol = NEW(arena, struct lto_symbol);
  *symbol = (struct lto_symbol){.item = item, .module = module, .index = program->symbols.count};
  PUSH(arena, program->symbols, symbol);
  return symbol;
}

static problem defined_twice(struct arena *arena, const char *name) {
  return text_format(arena, "%s is defined twice", symbol_demangle(arena, name));
}

/* The strong definition counts, or else the first. */
static problem define_visible(struct arena *arena, struct lto_program *program, size_t module) {
  EACH (item, program->modules.items[module].outline.items) {
    if (!symbol_is_visible(&item->symbol)) continue;
    struct lto_symbol *known = map_get(&program->by_name, item->symbol.name);
    if (!known) {
      map_add(arena, &program->by_name, item->symbol.name,
              add_symbol(arena, program, item, module));
    } else if (item->symbol.linkage == LINKAGE_GLOBAL) {
      if (known->item->symbol.linkage == LINKAGE_GLOBAL)
        return defined_twice(arena, item->symbol.name);
      known->item = item;
      known->module = module;
    }
  }
  return NULL;
}

/* Gives the module its local symbols, and its definitions their uses. */
static void connect(struct arena *arena, struct lto_program *program, size_t module) {
  const struct ptx_outline *outline = &program->modules.items[module].outline;
  lto_symbol_list meant = {0};
  EACH (item, outline->items) {
    const bool is_local = item->symbol.linkage == LINKAGE_LOCAL;
    struct lto_symbol *symbol = is_local ? add_symbol(arena, program, item, module)
                                         : map_get(&program->by_name, item->symbol.name);
    if (symbol && !is_local && symbol->item->symbol.linkage == LINKAGE_LOCAL) {
      symbol->is_ambiguous = true;
      symbol = NULL;
    }
    PUSH(arena, meant, symbol);
    if (!symbol) continue;
    symbol->accesses |= item->accesses;
    symbol->address_taken |= item->symbol.address_taken;
    if (is_local && !map_add(arena, &program->by_name, item->symbol.name, symbol)) {
      struct lto_symbol *first = map_get(&program->by_name, item->symbol.name);
      symbol->is_ambiguous = first->is_ambiguous = true;
    }
  }
  EACH (user, meant) {
    if (!*user || (*user)->item != &outline->items.items[user - meant.items]) continue;
    EACH (used, (*user)->item->symbol.uses)
      if (meant.items[*used]) PUSH(arena, (*user)->uses, meant.items[*used]);
  }
}

/* Machine code that has a weak function or vtable of its own needs none from here. */
static problem note_exports(struct arena *arena, struct lto_program *program,
                            const struct module *compiled) {
  EACH (theirs, module_symbols(compiled)) {
    struct lto_symbol *ours = map_get(&program->by_name, theirs->name);
    if (!ours || theirs->linkage == LINKAGE_LOCAL || !symbol_is_visible(&ours->item->symbol))
      continue;
    if (theirs->linkage == LINKAGE_GLOBAL) return defined_twice(arena, theirs->name);
    const bool needs = theirs->linkage == LINKAGE_UNDEFINED;
    ours->address_taken |= theirs->address_taken;
    ours->is_exported |=
        needs || (symbol_is_data(theirs) && !symbol_is_vtable(ours->item->symbol.name));
    ours->is_root |= needs || ours->item->symbol.linkage == LINKAGE_GLOBAL;
  }
  return NULL;
}

static bool keeps_everything(const struct nvlink_job *link) {
  EACH (module, link->modules)
    if (!(*module)->has_references) return true;
  return !link->settings->prune;
}

static bool host_refers_to(const struct nvlink_job *link, const struct lto_program *program,
                           const struct lto_symbol *symbol) {
  const struct device_symbol *own = &symbol->item->symbol;
  if (symbol->item->is_managed ||
      module_refers_to(program->modules.items[symbol->module].module, own))
    return true;
  EACH (module, link->modules)
    if (module_refers_to(*module, own)) return true;
  return false;
}

/* What nothing else can reach, and the device only reads, is left to the optimizer. */
static bool may_be_folded(const struct lto_symbol *symbol) {
  const struct device_symbol *own = &symbol->item->symbol;
  if (symbol->is_root || symbol->is_exported || own->kind == SYMBOL_KERNEL) return false;
  return !own->uses.count && own->size <= LARGEST_FOLDED &&
         !state_code_may_write(own, symbol->accesses, true);
}

/* Another binary may write its copy of a visible one. */
static bool is_changeable_static(const struct lto_symbol *symbol) {
  const struct ptx_item *item = symbol->item;
  if (!lto_item_may_be_hidden_state(item) || is_initializer(item)) return false;
  return symbol_is_visible(&item->symbol) || lto_item_is_hidden_state(item, symbol->accesses);
}

static enum sharing sharing_of(const struct lto_program *program, struct lto_symbol *symbol) {
  const struct ptx_item *item = symbol->item;
  if (item->symbol.kind == SYMBOL_KERNEL || host_could_name(item))
    return may_be_folded(symbol) ? SHARING_COPIED : SHARING_OWNED;
  if (item->symbol.kind == SYMBOL_FUNCTION) {
    if (!symbol->address_taken) return SHARING_COPIED;
    return symbol->is_ambiguous ? SHARING_PINNED : SHARING_WEAK;
  }
  if (item->is_shared) {
    /* A cubin's symbols do not tell which shared memory it names. */
    symbol->is_exported = program->compiled.count && symbol_is_visible(&item->symbol);
    return symbol->is_exported ? SHARING_PINNED : SHARING_COPIED;
  }
  if (program->keeps_statics && is_changeable_static(symbol)) return SHARING_PINNED;
  if (lto_item_is_hidden_state(item, symbol->accesses) ||
      (symbol->is_exported && !symbol_is_vtable(item->symbol.name)))
    return SHARING_PINNED;
  const bool has_own_name =
      symbol_is_visible(&item->symbol) && !symbol->is_ambiguous && !is_initializer(item);
  return has_own_name ? SHARING_WEAK : SHARING_COPIED;
}

/* A kernel may enter another part's code through a pointer, or by way of machine code. */
static void pin_shared_memory(struct arena *arena, struct lto_program *program) {
  bool *seen = arena_alloc(arena, program->symbols.count);
  lto_symbol_list reached = {0};
  EACH (each, program->symbols) {
    const struct lto_symbol *symbol = *each;
    seen[symbol->index] =
        symbol->item->symbol.kind == SYMBOL_FUNCTION && (symbol->address_taken || symbol->is_root);
    if (seen[symbol->index]) PUSH(arena, reached, *each);
  }
  lto_symbols_follow(arena, &reached, seen);
  EACH (symbol, reached)
    if ((*symbol)->item->is_shared) (*symbol)->sharing = SHARING_PINNED;
}

/* Whatever is owned and in use must be defined by its owner. */
static void find_roots(struct arena *arena, struct lto_program *program) {
  bool *seen = arena_alloc(arena, program->symbols.count);
  lto_symbol_list live = {0};
  EACH (symbol, program->symbols) {
    seen[(*symbol)->index] = (*symbol)->is_root;
    if ((*symbol)->is_root) PUSH(arena, live, *symbol);
  }
  for (size_t i = 0; i < live.count; i++) {
    struct lto_symbol *symbol = live.items[i];
    const bool is_static = is_changeable_static(symbol);
    program->uses_statics |= is_static;
    program->takes_addresses |=
        symbol->address_taken && symbol->item->symbol.kind == SYMBOL_FUNCTION;
    program->calls_indirectly |= symbol->item->calls_indirectly;
    symbol->is_root |= symbol->sharing == SHARING_OWNED || (is_static && program->keeps_statics);
    EACH (used, symbol->uses) {
      if (!seen[(*used)->index]) PUSH(arena, live, *used);
      seen[(*used)->index] = true;
    }
  }
  EACH (symbol, program->symbols)
    if ((*symbol)->is_root) PUSH(arena, program->modules.items[(*symbol)->module].roots, *symbol);
}

problem lto_program_resolve(struct arena *arena, const struct nvlink_job *link,
                            struct lto_program *program) {
  problem failure = NULL;
  for (size_t i = 0; !failure && i < program->modules.count; i++)
    failure = define_visible(arena, program, i);
  for (size_t i = 0; !failure && i < program->modules.count; i++) connect(arena, program, i);
  for (size_t i = 0; !failure && i < program->compiled.count; i++)
    failure = note_exports(arena, program, program->compiled.items[i]);
  if (failure) return failure;
  const bool keeps_all = keeps_everything(link);
  EACH (each, program->symbols) {
    struct lto_symbol *symbol = *each;
    if (symbol->item->symbol.kind == SYMBOL_KERNEL || host_could_name(symbol->item))
      symbol->is_root |= keeps_all || host_refers_to(link, program, symbol);
    symbol->sharing = sharing_of(program, symbol);
  }
  pin_shared_memory(arena, program);
  find_roots(arena, program);
  EACH (symbol, program->symbols)
    if ((*symbol)->is_ambiguous && ((*symbol)->sharing == SHARING_OWNED || (*symbol)->is_root))
      return defined_twice(arena, (*symbol)->item->symbol.name);
  return NULL;
}
