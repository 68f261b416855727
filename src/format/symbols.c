#include "format/symbols.h"

#include <stdlib.h>
#include <string.h>

/* From the C++ runtime, whose header is not C. */
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

const char *symbol_kind_name(enum symbol_kind kind) {
  static const char *const names[] = {"function", "kernel", "variable", "constant",
                                      "shared variable"};
  return names[kind];
}

const struct device_symbol *symbols_find(symbol_list symbols, const char *name) {
  EACH (symbol, symbols)
    if (text_equal(symbol->name, name)) return symbol;
  return NULL;
}

bool symbol_is_visible(const struct device_symbol *symbol) {
  return symbol->linkage == LINKAGE_WEAK || symbol->linkage == LINKAGE_GLOBAL;
}

/* A symbol with internal linkage is called __nv_static_<length>_<module id>_<name>. */
const char *symbol_plain_name(const char *name) {
  const char *digits = text_after(name, "__nv_static_");
  if (!digits) return name;
  char *end;
  const size_t length = strtoul(digits, &end, 10);
  return *end == '_' && length < strlen(end + 1) ? end + length + 2 : name;
}

const char *symbol_clang_suffix(const char *name) {
  const char *suffix = strstr(name, "__intern__");
  return suffix ? suffix : strstr(name, "__static__");
}

/* The C++ ABI fixes these prefixes. */
bool symbol_is_in_function(const char *name) {
  return text_starts(symbol_plain_name(name), "_ZZ") || text_starts(symbol_plain_name(name), "_ZG");
}

bool symbol_is_vtable(const char *name) { return text_starts(symbol_plain_name(name), "_ZT"); }

bool symbol_is_data(const struct device_symbol *symbol) {
  return symbol->kind == SYMBOL_VARIABLE || symbol->kind == SYMBOL_CONSTANT;
}

bool symbol_has_host_side(const struct device_symbol *symbol) {
  return symbol->kind == SYMBOL_KERNEL || symbol_is_data(symbol);
}

/* What has no size is the dynamic shared memory of a launch. */
bool symbol_is_linked_memory(const struct device_symbol *symbol) {
  return symbol->size &&
         (symbol->linkage == LINKAGE_GLOBAL || symbol->linkage == LINKAGE_UNDEFINED);
}

bool symbol_is_import(const struct device_symbol *symbol) {
  return symbol->linkage == LINKAGE_UNDEFINED &&
         !text_among(symbol->name, "vprintf vfprintf malloc free __assertfail");
}

static char *demangled(const char *name) {
  enum { LONGEST = 1 << 16 }; /* the demangler's stack grows with the name */
  return text_starts(name, "_Z") && strlen(name) < LONGEST ? __cxa_demangle(name, NULL, NULL, NULL)
                                                           : NULL;
}

const char *symbol_demangle(struct arena *arena, const char *name) {
  name = symbol_plain_name(name);
  char *plain = demangled(name);
  const char *suffix = plain ? NULL : symbol_clang_suffix(name);
  if (suffix) plain = demangled(text_copy(arena, name, (size_t)(suffix - name)));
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
