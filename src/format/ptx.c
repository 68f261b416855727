/* Finds the declarations in PTX. Each starts a line, with an optional linkage and then its kind:
 *   .visible .const .align 4 .b8 table[16] = {...};
 *   .extern .func (.param .b32 result) name(...);   */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "format/symbols.h"

struct scanner {
  const char *at, *end;
};

static bool in_word(char c) { return isalnum((uint8_t)c) || c == '_' || c == '$' || c == '%'; }

static void skip_space(struct scanner *scanner) {
  while (scanner->at < scanner->end && isspace((uint8_t)*scanner->at)) scanner->at++;
}

static bool next_is(const struct scanner *scanner, char c) {
  return scanner->at < scanner->end && *scanner->at == c;
}

static bool accept(struct scanner *scanner, const char *word) {
  const size_t length = strlen(word), left = (size_t)(scanner->end - scanner->at);
  if (left <= length || memcmp(scanner->at, word, length) != 0 || in_word(scanner->at[length]))
    return false;
  scanner->at += length;
  skip_space(scanner);
  return true;
}

static const char *take_word(struct arena *arena, struct scanner *scanner) {
  const char *start = scanner->at;
  while (scanner->at < scanner->end && in_word(*scanner->at)) scanner->at++;
  return text_copy(arena, start, (size_t)(scanner->at - start));
}

static void skip_parentheses(struct scanner *scanner) {
  for (size_t depth = 0; scanner->at < scanner->end;) {
    const char c = *scanner->at++;
    depth += c == '(';
    if (c == ')' && !--depth) return;
  }
}

static void read_name(struct arena *arena, struct scanner *scanner, struct device_symbol *symbol) {
  for (; scanner->at < scanner->end; skip_space(scanner)) {
    if (next_is(scanner, '(')) {
      skip_parentheses(scanner);
      continue;
    }
    const bool directive = next_is(scanner, '.');
    scanner->at += directive;
    const char *word = take_word(arena, scanner);
    if (!*word) return;
    if (directive && strchr("busf", *word) && isdigit((uint8_t)word[1]))
      symbol->size = strtoull(word + 1, NULL, 10) / 8;
    if (directive || isdigit((uint8_t)*word)) continue;
    symbol->name = word;
    if (!next_is(scanner, '[')) return;
    scanner->at++;
    symbol->size *= strtoull(take_word(arena, scanner), NULL, 10);
    return;
  }
}

static void read_declaration(struct arena *arena, struct scanner *scanner, symbol_list *symbols) {
  struct device_symbol symbol = {.linkage = LINKAGE_LOCAL};
  if (accept(scanner, ".visible"))
    symbol.linkage = LINKAGE_GLOBAL;
  else if (accept(scanner, ".weak") || accept(scanner, ".common"))
    symbol.linkage = LINKAGE_WEAK;
  else if (accept(scanner, ".extern"))
    symbol.linkage = LINKAGE_UNDEFINED;
  static const char *const kinds[] = {[SYMBOL_FUNCTION] = ".func",
                                      [SYMBOL_KERNEL] = ".entry",
                                      [SYMBOL_VARIABLE] = ".global",
                                      [SYMBOL_CONSTANT] = ".const"};
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    if (!accept(scanner, kinds[i])) continue;
    symbol.kind = (enum symbol_kind)i;
    read_name(arena, scanner, &symbol);
    if (symbol.name) PUSH(arena, *symbols, symbol);
    return;
  }
}

void symbols_of_ptx(struct arena *arena, struct bytes ptx, symbol_list *symbols) {
  if (!ptx.size) return;
  struct scanner scanner = {(const char *)ptx.data, (const char *)ptx.data + ptx.size};
  while (scanner.at) {
    skip_space(&scanner);
    if (next_is(&scanner, '.')) read_declaration(arena, &scanner, symbols);
    scanner.at = memchr(scanner.at, '\n', (size_t)(scanner.end - scanner.at));
  }
}
