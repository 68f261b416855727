#include "format/symbols.h"

#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "format/elf_file.h"

/* From the C++ runtime, whose header is not C. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

/* A relocatable cubin marks kernels and memory spaces in st_other. */
enum {
  STT_CUDA_OBJECT = 13,
  STO_CUDA_ENTRY = 0x10,
  STO_CUDA_SPACE = 0xe0,
  STO_CUDA_GLOBAL = 0x20,
  STO_CUDA_CONSTANT = 0x80,
};

static bool classify(const struct elf_file *cubin, const struct elf_symbol *symbol,
                     enum symbol_kind *kind) {
  if (symbol->type == STT_FUNC) {
    *kind = symbol->other & STO_CUDA_ENTRY ? SYMBOL_KERNEL : SYMBOL_FUNCTION;
    return true;
  }
  if (symbol->type != STT_OBJECT && symbol->type != STT_CUDA_OBJECT) return false;
  if (symbol->section == SHN_UNDEF || symbol->section >= cubin->sections.count) {
    const int space = symbol->other & STO_CUDA_SPACE;
    *kind = space == STO_CUDA_CONSTANT ? SYMBOL_CONSTANT : SYMBOL_VARIABLE;
    return space == STO_CUDA_CONSTANT || space == STO_CUDA_GLOBAL;
  }
  /* Bank 3 holds __constant__ variables; the others hold parameters and the compiler's tables. */
  const char *section = cubin->sections.items[symbol->section].name;
  *kind = text_equal(section, ".nv.constant3") ? SYMBOL_CONSTANT : SYMBOL_VARIABLE;
  return *kind == SYMBOL_CONSTANT || text_starts(section, ".nv.global");
}

static problem symbols_of_cubin(struct arena *arena, struct bytes cubin, symbol_list *symbols) {
  struct elf_file file;
  elf_symbol_list all;
  problem failure = elf_file_open(arena, cubin, &file);
  if (!failure) failure = elf_file_symbols(arena, &file, SHT_SYMTAB, &all);
  if (failure) return text_format(arena, "damaged device code (%s)", failure);
  FOR_EACH (each, all) {
    struct device_symbol symbol = {
        .name = each->name, .size = each->size, .linkage = LINKAGE_GLOBAL};
    if (each->bind == STB_WEAK) symbol.linkage = LINKAGE_WEAK;
    if (each->bind == STB_LOCAL) symbol.linkage = LINKAGE_LOCAL;
    if (each->section == SHN_UNDEF && symbol.linkage != LINKAGE_GLOBAL) continue;
    if (each->section == SHN_UNDEF) symbol.linkage = LINKAGE_UNDEFINED;
    if (*each->name && classify(&file, each, &symbol.kind)) PUSH(arena, *symbols, symbol);
  }
  return NULL;
}

problem symbols_of_entry(struct arena *arena, const struct fatbin_entry *entry,
                         symbol_list *symbols) {
  if (entry->kind == CODE_LTO) return NULL;
  struct arena brief = {0};
  struct bytes plain;
  symbol_list found = {0};
  problem failure = fatbin_entry_plain(&brief, entry, &plain);
  if (!failure && entry->kind == CODE_PTX) symbols_of_ptx(&brief, plain, &found);
  if (!failure && entry->kind == CODE_SASS) failure = symbols_of_cubin(&brief, plain, &found);
  FOR_EACH (symbol, found) {
    symbol->name = text_copy(arena, symbol->name, strlen(symbol->name));
    PUSH(arena, *symbols, *symbol);
  }
  if (failure) failure = text_copy(arena, failure, strlen(failure));
  arena_free(&brief);
  return failure;
}

/* Code can differ between architectures. PTX adds nothing to the SASS that was made from it. */
static bool entry_is_worth_reading(const struct fatbin *fatbin, const struct fatbin_entry *entry) {
  if (entry->kind != CODE_PTX) return entry->kind == CODE_SASS;
  FOR_EACH (other, fatbin->entries)
    if (other->kind == CODE_SASS && arch_equal(other->arch, entry->arch)) return false;
  return true;
}

problem symbols_of_all_entries(struct arena *arena, const struct fatbin *fatbin,
                               symbol_list *symbols) {
  FOR_EACH (entry, fatbin->entries) {
    problem failure =
        entry_is_worth_reading(fatbin, entry) ? symbols_of_entry(arena, entry, symbols) : NULL;
    if (failure) return failure;
  }
  return NULL;
}

symbol_list fatbin_symbols(struct arena *arena, const struct fatbin *fatbin) {
  symbol_list all = {0}, symbols = {0};
  struct map seen = {0};
  if (symbols_of_all_entries(arena, fatbin, &all)) return symbols;
  FOR_EACH (symbol, all)
    if (map_add(arena, &seen, symbol->name, symbol)) PUSH(arena, symbols, *symbol);
  return symbols;
}

const char *symbol_kind_name(enum symbol_kind kind) {
  static const char *const names[] = {"function", "kernel", "variable", "constant"};
  return names[kind];
}

bool symbol_is_visible(const struct device_symbol *symbol) {
  return symbol->linkage == LINKAGE_WEAK || symbol->linkage == LINKAGE_GLOBAL;
}

/* A symbol with internal linkage is called __nv_static_<length>_<module id>_<name>. */
static const char *without_module_prefix(const char *name) {
  const char *digits = text_after(name, "__nv_static_");
  if (!digits) return name;
  char *end;
  const size_t length = strtoul(digits, &end, 10);
  return *end == '_' && length < strlen(end + 1) ? end + length + 2 : name;
}

bool symbol_is_state(const struct device_symbol *symbol) {
  if (symbol->linkage == LINKAGE_UNDEFINED ||
      (symbol->kind != SYMBOL_VARIABLE && symbol->kind != SYMBOL_CONSTANT))
    return false;
  /* The compiler's own read-only data: strings, vtables, math tables and initializers. */
  static const char *const made[] = {"$str", "_ZTV",      "_ZTT",       "_ZTC",       "_ZTI",
                                     "_ZTS", "__cudart_", "__unnamed_", "__const_$_", "constinit"};
  const char *name = without_module_prefix(symbol->name);
  for (size_t i = 0; i < COUNT_OF(made); i++)
    if (text_starts(name, made[i])) return false;
  /* Including a Thrust, CUB or libcu++ header defines dozens of empty tag objects. */
  return symbol->size > 1 || !text_starts(name, "_ZN") ||
         !(strstr(name, "4cuda") || strstr(name, "6thrust") || strstr(name, "3cub"));
}

bool symbol_needs_devrt(const struct device_symbol *symbol) {
  return symbol->linkage == LINKAGE_UNDEFINED &&
         (text_starts(symbol->name, "cuda") || text_starts(symbol->name, "__cudaCDP"));
}

bool symbol_is_import(const struct device_symbol *symbol) {
  const char *name = symbol->name;
  return symbol->linkage == LINKAGE_UNDEFINED && !symbol_needs_devrt(symbol) &&
         !text_starts(name, "__") && !text_starts(name, "cnp") &&
         !text_among(name, "vprintf vfprintf malloc free");
}

const char *symbol_demangle(struct arena *arena, const char *name) {
  enum { LONGEST = 1 << 16 }; /* the demangler's stack grows with the name */
  name = without_module_prefix(name);
  char *plain = text_starts(name, "_Z") && strlen(name) < LONGEST
                    ? __cxa_demangle(name, NULL, NULL, NULL)
                    : NULL;
  if (!plain) return name;
  arena_defer(arena, free, plain);
  /* nvcc puts what is static into a namespace of its own. */
  for (char *start, *end; (start = strstr(plain, "_INTERNAL_")) && (end = strstr(start, "::"));)
    memmove(start, end + 2, strlen(end + 2) + 1);
  return plain;
}

const char *symbol_short_name(struct arena *arena, const char *name) {
  const char *start = symbol_demangle(arena, name), *end = start;
  for (int depth = 0; *end; end++) {
    if (text_starts(end, "(anonymous namespace)")) end += strlen("(anonymous namespace");
    if (!depth && *end == '(') break;
    if (!depth && *end == ' ') start = end + 1;
    depth += (*end == '<') - (*end == '>' && depth);
  }
  return text_copy(arena, start, (size_t)(end - start));
}
