/* The device symbols of a cubin or of PTX. */
#ifndef RDCLINK_FORMAT_SYMBOLS_H
#define RDCLINK_FORMAT_SYMBOLS_H

#include "format/fatbin.h"

enum symbol_kind { SYMBOL_FUNCTION, SYMBOL_KERNEL, SYMBOL_VARIABLE, SYMBOL_CONSTANT };
enum symbol_linkage { LINKAGE_UNDEFINED, LINKAGE_LOCAL, LINKAGE_WEAK, LINKAGE_GLOBAL };

struct device_symbol {
  const char *name;
  enum symbol_kind kind;
  enum symbol_linkage linkage;
  uint64_t size; /* 0 if not known */
};
typedef VECTOR(struct device_symbol) symbol_list;

/* Appends to `symbols`. The names may point into the code. */
void symbols_of_ptx(struct arena *arena, struct bytes ptx, symbol_list *symbols);
/* None for LTO IR. Keeps no decompressed code. */
problem symbols_of_entry(struct arena *arena, const struct fatbin_entry *entry,
                         symbol_list *symbols);

problem symbols_of_all_entries(struct arena *arena, const struct fatbin *fatbin,
                               symbol_list *symbols);
/* Each symbol once, from all architectures; none if only LTO IR is there or the code is damaged. */
symbol_list fatbin_symbols(struct arena *arena, const struct fatbin *fatbin);

const char *symbol_kind_name(enum symbol_kind kind);
bool symbol_is_visible(const struct device_symbol *symbol);
/* A variable that two images must not each have. */
bool symbol_is_state(const struct device_symbol *symbol);
/* An undefined symbol that libcudadevrt.a defines. */
bool symbol_needs_devrt(const struct device_symbol *symbol);
/* An undefined symbol that neither the driver nor the toolkit defines. */
bool symbol_is_import(const struct device_symbol *symbol);
/* As the user wrote it. */
const char *symbol_demangle(struct arena *arena, const char *name);
/* The demangled name without its return type and parameters. */
const char *symbol_short_name(struct arena *arena, const char *name);

#endif
