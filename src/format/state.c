/* Three parties may write a variable: host code, other modules, and the module's own device code.
 *
 * Host code needs the variable's shadow, the host object of the same name. A shadow in a read-only
 * section shows that the variable is const, which the device code does not. Other modules need a
 * visible name. What the module itself does is read from its PTX, at a cost, and so comes last. */
#include "format/state.h"

#include "format/ptx/writes.h"

enum shadow { SHADOW_NONE, SHADOW_CONST, SHADOW_MUTABLE };

struct inquiry {
  struct arena arena;
  const struct module *module;
  struct map constants, mutables; /* host objects, by demangled name */
  bool knows_host, read_host;
};

static void read_host(struct inquiry *inquiry) {
  const struct elf_file *host = inquiry->module->host;
  elf_symbol_list symbols;
  inquiry->read_host = true;
  inquiry->knows_host = host && !elf_file_symbols(&inquiry->arena, host, SHT_SYMTAB, &symbols);
  if (!inquiry->knows_host) return;
  EACH (symbol, symbols) {
    if (symbol->type != STT_OBJECT || symbol->section == SHN_UNDEF) continue;
    const bool constant = symbol->section < host->sections.count &&
                          !(host->sections.items[symbol->section].header.sh_flags & SHF_WRITE);
    map_add(&inquiry->arena, constant ? &inquiry->constants : &inquiry->mutables,
            symbol_demangle(&inquiry->arena, symbol->name), symbol);
  }
}

static enum shadow shadow_of(struct inquiry *inquiry, const struct device_symbol *symbol) {
  if (!inquiry->read_host) read_host(inquiry);
  const char *name = symbol_demangle(&inquiry->arena, symbol->name);
  const bool mutable = map_get(&inquiry->mutables, name);
  if (!mutable && map_get(&inquiry->constants, name)) return SHADOW_CONST;
  if (symbol_is_in_function(symbol->name)) return SHADOW_NONE;
  /* nvcc gives its prefix to the statics that it registers. clang makes them visible. */
  const bool may_be_registered =
      symbol_is_visible(symbol) || symbol_plain_name(symbol->name) != symbol->name;
  /* clang gives an inline variable a shadow only where host code names it. A constant of one byte
   * is taken for an empty class. */
  const bool may_lack_shadow =
      !inquiry->knows_host ||
      (inquiry->module->is_offloaded && (symbol->kind == SYMBOL_VARIABLE || symbol->size > 1));
  return mutable || (may_lack_shadow && may_be_registered) ? SHADOW_MUTABLE : SHADOW_NONE;
}

bool state_is_the_compilers(const struct device_symbol *symbol) {
  return symbol_is_vtable(symbol->name) || *symbol_plain_name(symbol->name) == '$';
}

static bool has_source_name(const struct device_symbol *symbol) {
  return text_starts(symbol->name, "_Z") || symbol_plain_name(symbol->name) != symbol->name;
}

/* A variable of the source has a shadow, a mangled name or nvcc's prefix. One with none of those,
 * and a first value, is a table that the compiler made. Its address escapes only to be read. */
bool state_code_may_write(const struct device_symbol *symbol, unsigned accesses, bool has_shadow) {
  const bool is_table = symbol->initialized && !has_shadow && !has_source_name(symbol);
  return (accesses & ACCESS_STORE) || ((accesses & ACCESS_ESCAPE) && !is_table);
}

bool state_is_possible(const struct device_symbol *symbol) {
  if (!symbol_is_data(symbol) || symbol->linkage == LINKAGE_UNDEFINED) return false;
  return !state_is_the_compilers(symbol) && (symbol_is_visible(symbol) || has_source_name(symbol));
}

/* For a const variable: another file may give it to cudaMemcpyToSymbol. */
static bool is_open_to_other_files(struct inquiry *inquiry, const struct device_symbol *symbol) {
  const struct elf_symbol *shadow =
      map_get(&inquiry->constants, symbol_demangle(&inquiry->arena, symbol->name));
  return symbol->linkage == LINKAGE_GLOBAL && symbol->size > 1 && shadow->bind != STB_LOCAL;
}

enum verdict { FIXED, CHANGES, ASK_CODE };

static enum verdict judge(struct inquiry *inquiry, const struct device_symbol *symbol, bool used) {
  const struct module *module = inquiry->module;
  if (state_is_the_compilers(symbol)) return FIXED;
  /* cudaMemcpyToSymbol takes a const variable too, but an empty class has nothing to write. */
  const bool referred = module_refers_to(module, symbol);
  if (referred && symbol->size > 1) return CHANGES;
  if (!used && !symbol_is_visible(symbol)) return FIXED;
  const enum shadow shadow = shadow_of(inquiry, symbol);
  if (shadow == SHADOW_CONST) return is_open_to_other_files(inquiry, symbol) ? CHANGES : FIXED;
  /* A variable of zeros is there to be written, if not by this module. */
  if (symbol_is_visible(symbol) && !symbol->initialized && symbol->size > 1) return CHANGES;
  if (referred || symbol->linkage == LINKAGE_GLOBAL) return CHANGES;
  if (shadow == SHADOW_MUTABLE && (symbol_is_visible(symbol) || !module_lists_references(module)))
    return CHANGES;
  return used && symbol->kind == SYMBOL_VARIABLE ? ASK_CODE : FIXED;
}

/* Each piece of SASS must have come from PTX that is there to be read. */
static bool ptx_tells_all(const struct fatbin *fatbin) {
  EACH (entry, fatbin->entries) {
    bool found = false;
    EACH (other, fatbin->entries)
      found |= other->kind == CODE_PTX && arch_equal(other->arch, entry->arch);
    if (!found) return false;
  }
  return true;
}

static bool find_accesses(const struct fatbin *fatbin, const struct map *variables) {
  bool known = ptx_tells_all(fatbin);
  EACH (entry, fatbin->entries) {
    if (entry->kind != CODE_PTX) continue;
    struct arena brief = {0};
    struct bytes plain;
    if (fatbin_entry_plain(&brief, entry, &plain))
      known = false;
    else
      ptx_find_accesses(plain, variables);
    arena_free(&brief);
  }
  return known;
}

static bool code_changes(struct inquiry *inquiry, const struct device_symbol *symbol,
                         unsigned accesses, bool known) {
  /* Another module may write its copy of a weak variable. Then the compiler avoids ld.nc here. */
  if (!known || (symbol_is_visible(symbol) && (accesses & ACCESS_LOAD))) accesses |= ACCESS_ESCAPE;
  return state_code_may_write(symbol, accesses, shadow_of(inquiry, symbol) != SHADOW_NONE);
}

void state_find(const struct module *module, symbol_list symbols) {
  struct inquiry inquiry = {.module = module};
  bool *used = arena_alloc(&inquiry.arena, symbols.count * sizeof *used);
  EACH (symbol, symbols)
    EACH (index, symbol->uses) used[*index] = true;
  struct map undecided = {0};
  EACH (symbol, symbols) {
    if (!symbol_is_data(symbol) || symbol->linkage == LINKAGE_UNDEFINED) continue;
    const enum verdict verdict = judge(&inquiry, symbol, used[symbol - symbols.items]);
    symbol->is_state = verdict == CHANGES;
    if (verdict == ASK_CODE)
      map_add(&inquiry.arena, &undecided, symbol->name, NEW(&inquiry.arena, unsigned));
  }
  const bool known = undecided.entries && find_accesses(&module->fatbin, &undecided);
  EACH (symbol, symbols) {
    const unsigned *accesses = map_get(&undecided, symbol->name);
    if (accesses) symbol->is_state = code_changes(&inquiry, symbol, *accesses, known);
  }
  arena_free(&inquiry.arena);
}
