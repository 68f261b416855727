/* The symbols of device code, and their names. */
#pragma once

#include "base/text.h"

enum symbol_kind {
  SYMBOL_FUNCTION,
  SYMBOL_KERNEL,
  SYMBOL_VARIABLE,
  SYMBOL_CONSTANT,
  SYMBOL_SHARED, /* only what one module defines for others; each link can have a copy */
};
enum symbol_linkage { LINKAGE_UNDEFINED, LINKAGE_LOCAL, LINKAGE_WEAK, LINKAGE_GLOBAL };

typedef ARRAY(uint32_t) index_list;

struct device_symbol {
  const char *name;
  enum symbol_kind kind;
  enum symbol_linkage linkage;
  uint64_t size;         /* 0 if not known */
  bool is_state;         /* a variable that can change, so that two images must not each have it */
  bool initialized;      /* with something other than zeros */
  bool is_blank;         /* a constant whose bytes are known to start as zeros */
  bool address_taken;    /* of a function */
  bool calls_indirectly; /* its own code does */
  bool needs_own_link;   /* a function with shared memory, or with tables in its kernel's bank */
  uint32_t fingerprint;  /* of its code or its first value */
  index_list uses;       /* the symbols, of the same list, that its code or its first value names */
};
typedef ARRAY(struct device_symbol) symbol_list;

const char *symbol_kind_name(enum symbol_kind kind);
/* NULL if there is none of that name. */
const struct device_symbol *symbols_find(symbol_list symbols, const char *name);
bool symbol_is_visible(const struct device_symbol *symbol);
bool symbol_is_data(const struct device_symbol *symbol);
/* Whether host code can name it. */
bool symbol_has_host_side(const struct device_symbol *symbol);
/* For shared memory: whether it is a symbol between modules. */
bool symbol_is_linked_memory(const struct device_symbol *symbol);
/* An undefined symbol, other than a system call of PTX. */
bool symbol_is_import(const struct device_symbol *symbol);
/* Without the prefix that nvcc gives to a name with internal linkage. */
const char *symbol_plain_name(const char *name);
/* The hash that clang appends to a name with internal linkage, or NULL. Only for messages. */
const char *symbol_clang_suffix(const char *name);
/* A function's static variable, or its guard. */
bool symbol_is_in_function(const char *name);
/* A vtable, or other data that describes a class. */
bool symbol_is_vtable(const char *name);
/* As the user wrote it. */
const char *symbol_demangle(struct arena *arena, const char *name);
/* The demangled name without its return type and parameters. */
const char *symbol_short_name(struct arena *arena, const char *name);
