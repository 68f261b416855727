/* A declaration has an optional linkage, and then its kind:
 *   .visible .const .align 4 .b8 table[16] = {...};
 *   .extern .func (.param .b32 result) name(...);   */
#include "format/ptx.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

static void read_name(string_list words, size_t at, struct device_symbol *symbol) {
  for (size_t depth = 0; at < words.count; at++) {
    const char *word = words.items[at];
    depth += (size_t)(*word == '(') - (size_t)(*word == ')' && depth);
    if (depth) continue;
    if (*word == '.' && word[1] && strchr("busf", word[1]) && isdigit((uint8_t)word[2]))
      symbol->size = strtoull(word + 2, NULL, 10) / 8;
    if (!symbol->name && ptx_is_name(word)) symbol->name = word;
    if (*word == '[' && at + 1 < words.count)
      symbol->size *= strtoull(words.items[at + 1], NULL, 10);
    symbol->initialized = *word == '=';
    if (symbol->initialized) return;
  }
}

bool ptx_declaration(const struct ptx_statement *statement, struct device_symbol *symbol) {
  static const char *const kinds[] = {[SYMBOL_FUNCTION] = ".func",
                                      [SYMBOL_KERNEL] = ".entry",
                                      [SYMBOL_VARIABLE] = ".global",
                                      [SYMBOL_CONSTANT] = ".const"};
  const string_list words = statement->words;
  const char *first = words.items[0];
  if (*first != '.') return false;
  *symbol = (struct device_symbol){.linkage = LINKAGE_LOCAL};
  if (text_equal(first, ".visible")) symbol->linkage = LINKAGE_GLOBAL;
  if (text_among(first, ".weak .common")) symbol->linkage = LINKAGE_WEAK;
  if (text_equal(first, ".extern")) symbol->linkage = LINKAGE_UNDEFINED;
  const size_t at = symbol->linkage != LINKAGE_LOCAL;
  for (size_t i = 0; i < COUNT_OF(kinds) && at < words.count; i++) {
    if (!text_equal(words.items[at], kinds[i])) continue;
    symbol->kind = (enum symbol_kind)i;
    read_name(words, at + 1, symbol);
  }
  return symbol->name != NULL;
}

static void note_uses(struct code_builder *builder, const struct ptx_statement *statement,
                      uint32_t user) {
  struct code *code = builder->code;
  bool is_call = false;
  FOR_EACH (word, statement->words) {
    is_call |= text_equal(*word, "call") || text_starts(*word, "call.");
    code->calls_indirectly |= **word == '.' && text_among(*word, ".callprototype .calltargets");
    const int64_t used =
        ptx_is_name(*word) && **word != '%' ? code_find(builder, *word) : NO_SYMBOL;
    if (used == NO_SYMBOL || (used == user && !statement->depth)) continue;
    code_note_use(builder, user, (uint32_t)used);
    if (!is_call && code->symbols.items[used].kind == SYMBOL_FUNCTION)
      code->takes_addresses = code->symbols.items[used].address_taken = true;
  }
}

/* PTX declares every name before it uses it. */
void ptx_read(struct arena *brief, struct bytes ptx, struct code_builder *builder) {
  struct ptx_scanner scanner = {.text = ptx};
  int64_t function = NO_SYMBOL;
  for (const struct ptx_statement *statement; (statement = ptx_next(brief, &scanner));) {
    struct device_symbol symbol;
    int64_t user = statement->depth ? function : NO_SYMBOL;
    if (ptx_declaration(statement, &symbol)) user = code_declare(builder, symbol);
    if (statement->opens_body) function = user;
    if (user == NO_SYMBOL) continue;
    note_uses(builder, statement, (uint32_t)user);
    struct device_symbol *owner = &builder->code->symbols.items[user];
    if (owner->linkage == LINKAGE_WEAK)
      owner->fingerprint = 31 * owner->fingerprint + (uint32_t)hash_bytes(statement->text).low;
  }
}
