/* A declaration has an optional linkage, and then its kind:
 *   .visible .const .align 4 .b8 table[16] = {...};
 *   .extern .func (.param .b32 result) name(...);   */
#include "format/ptx/outline.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "format/ptx/text.h"
#include "format/ptx/writes.h"

struct reading {
  struct arena *arena;
  struct ptx_outline *outline;
  struct ptx_scanner scanner;
  bool in_function; /* the last passage */
  bool is_divisible;
  index_list last_user; /* for each item, plus one: keeps repeats out of `uses` */
};

struct ptx_item *ptx_outline_find(const struct ptx_outline *outline, const char *name) {
  const uint32_t *index = map_get(&outline->indices, name);
  return index ? &outline->items.items[*index] : NULL;
}

static void read_name(string_list words, size_t at, struct device_symbol *symbol) {
  for (size_t depth = 0; at < words.count; at++) {
    const char *word = words.items[at];
    depth += (size_t)(*word == '(') - (size_t)(*word == ')' && depth);
    if (depth) continue;
    const bool is_type = *word == '.' && word[1] && strchr("busf", word[1]);
    if (is_type && isdigit((uint8_t)word[2])) symbol->size = strtoull(word + 2, NULL, 10) / 8;
    if (!symbol->name && ptx_is_name(word)) symbol->name = word;
    if (*word == '[' && at + 1 < words.count)
      symbol->size *= strtoull(words.items[at + 1], NULL, 10);
    symbol->initialized = *word == '=';
    if (symbol->initialized) return;
  }
}

/* Whether it declares a function or a variable. The name lasts as long as the statement. */
static bool read_declaration(const struct ptx_statement *statement, struct ptx_item *item) {
  static const char *const kinds[] = {[SYMBOL_FUNCTION] = ".func",
                                      [SYMBOL_KERNEL] = ".entry",
                                      [SYMBOL_VARIABLE] = ".global",
                                      [SYMBOL_CONSTANT] = ".const"};
  const string_list words = statement->words;
  const char *first = words.items[0];
  if (*first != '.') return false;
  *item = (struct ptx_item){.symbol.linkage = LINKAGE_LOCAL};
  struct device_symbol *symbol = &item->symbol;
  if (text_equal(first, ".visible")) symbol->linkage = LINKAGE_GLOBAL;
  if (text_among(first, ".weak .common")) symbol->linkage = LINKAGE_WEAK;
  if (text_equal(first, ".extern")) symbol->linkage = LINKAGE_UNDEFINED;
  const size_t at = symbol->linkage != LINKAGE_LOCAL;
  if (at >= words.count) return false;
  item->is_shared = text_equal(words.items[at], ".shared");
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    if (!text_equal(item->is_shared ? ".global" : words.items[at], kinds[i])) continue;
    symbol->kind = (enum symbol_kind)i;
    read_name(words, at + 1, symbol);
  }
  for (size_t i = 0; symbol_is_data(symbol) && i + 1 < words.count; i++) {
    item->is_managed |= text_equal(words.items[i], ".managed");
    if (text_equal(words.items[i], ".align"))
      item->alignment = strtoull(words.items[i + 1], NULL, 10);
  }
  return symbol->name != NULL;
}

static uint32_t declare(struct reading *reading, struct ptx_item item) {
  struct ptx_outline *outline = reading->outline;
  struct ptx_item *known = ptx_outline_find(outline, item.symbol.name);
  if (known) {
    item.symbol.name = known->symbol.name;
    if (known->symbol.linkage == LINKAGE_UNDEFINED) *known = item;
    return (uint32_t)(known - outline->items.items);
  }
  const uint32_t index = (uint32_t)outline->items.count;
  item.symbol.name = text_copy(reading->arena, item.symbol.name, strlen(item.symbol.name));
  map_add(reading->arena, &outline->indices, item.symbol.name,
          arena_copy(reading->arena, &index, sizeof index));
  PUSH(reading->arena, outline->items, item);
  PUSH(reading->arena, reading->last_user, 0);
  return index;
}

static void note_uses(struct reading *reading, const struct ptx_statement *statement,
                      uint32_t user) {
  struct ptx_item *items = reading->outline->items.items;
  bool is_call = false;
  EACH (word, statement->words) {
    items[user].calls_indirectly |= **word == '.' && text_starts(*word, ".call");
    if (**word == '%' || !ptx_is_name(*word)) continue;
    is_call |= text_equal(*word, "call") || text_starts(*word, "call.");
    struct ptx_item *used = ptx_outline_find(reading->outline, *word);
    if (!used) continue;
    const uint32_t index = (uint32_t)(used - items);
    if (!is_call && !symbol_is_data(&used->symbol)) used->symbol.address_taken = true;
    if (index == user || reading->last_user.items[index] == user + 1) continue;
    reading->last_user.items[index] = user + 1;
    PUSH(reading->arena, items[user].symbol.uses, index);
  }
}

/* Two binaries may have different bodies under one weak name. */
static void note_text(struct reading *reading, struct bytes text, uint32_t owner) {
  struct device_symbol *symbol = &reading->outline->items.items[owner].symbol;
  if (symbol->linkage == LINKAGE_WEAK)
    symbol->fingerprint = 31 * symbol->fingerprint + (uint32_t)hash_bytes(text).low;
}

static struct ptx_passage *last_passage(const struct reading *reading) {
  return &reading->outline->passages.items[reading->outline->passages.count - 1];
}

static bool end_function(struct reading *reading) {
  if (!reading->in_function) return true;
  reading->in_function = false;
  struct ptx_passage *passage = last_passage(reading);
  const uint8_t *end = reading->outline->text.data + reading->scanner.body_end;
  if (end <= passage->text.data) return false;
  passage->text.size = (size_t)(end - passage->text.data);
  reading->outline->items.items[passage->item].text_size = passage->text.size;
  return true;
}

static bool read_outer(struct reading *reading, const struct ptx_statement *statement) {
  struct ptx_item item;
  reading->is_divisible &= end_function(reading);
  if (text_equal(statement->words.items[0], ".pragma")) return true;
  if (!read_declaration(statement, &item)) return false;
  const bool is_data = symbol_is_data(&item.symbol);
  const struct bytes text = statement->text;
  const uint8_t *value = is_data ? memchr(text.data, '=', text.size) : NULL;
  const struct ptx_passage passage = {
      .item = declare(reading, item),
      .text = text,
      .linkage_size = item.symbol.linkage == LINKAGE_LOCAL ? 0 : strlen(statement->words.items[0]),
      .head_size = value ? (size_t)(value - text.data) : text.size - 1,
      .defines = is_data ? item.symbol.linkage != LINKAGE_UNDEFINED : statement->opens_body};
  PUSH(reading->arena, reading->outline->passages, passage);
  reading->in_function = statement->opens_body;
  if (is_data) note_uses(reading, statement, passage.item);
  note_text(reading, text, passage.item);
  return true;
}

static bool read_inner(struct reading *reading, const struct ptx_statement *statement) {
  struct ptx_item item;
  if (!reading->in_function) return false;
  const uint32_t function = last_passage(reading)->item;
  const bool declares = read_declaration(statement, &item);
  const uint32_t owner = declares ? declare(reading, item) : function;
  /* A copy of the function would copy a variable in its body. */
  const bool has_own_variable = declares && !item.is_shared;
  note_uses(reading, statement, has_own_variable ? owner : function);
  note_text(reading, statement->text, has_own_variable ? owner : function);
  return !has_own_variable;
}

static void skip_nameless(struct reading *reading) {
  if (!reading->in_function) return;
  for (struct bytes text; (text = ptx_skip_nameless(&reading->scanner)).size;)
    note_text(reading, text, last_passage(reading)->item);
}

/* PTX declares every name before it uses it. */
bool ptx_outline_read(struct arena *arena, struct bytes ptx, struct ptx_outline *outline) {
  const uint8_t *end = ptx.size ? memchr(ptx.data, 0, ptx.size) : NULL;
  if (end) ptx.size = (size_t)(end - ptx.data);
  *outline = (struct ptx_outline){.text = ptx};
  struct reading reading = {arena, outline, .scanner = {.text = ptx}, .is_divisible = true};
  struct arena brief = {0};
  for (const struct ptx_statement *statement; (statement = ptx_next(&brief, &reading.scanner));) {
    const bool fits = (statement->depth ? read_inner : read_outer)(&reading, statement);
    reading.is_divisible &= fits;
    skip_nameless(&reading);
  }
  arena_free(&brief);
  return end_function(&reading) && reading.is_divisible;
}

/* Only the functions that name such a variable are read again. */
void ptx_outline_find_accesses(struct ptx_outline *outline,
                               bool (*wanted)(const struct ptx_item *item)) {
  struct arena brief = {0};
  struct map variables = {0};
  EACH (item, outline->items)
    if (symbol_is_data(&item->symbol) && !item->is_shared && wanted(item))
      map_add(&brief, &variables, item->symbol.name, &item->accesses);
  EACH (passage, outline->passages) {
    if (!variables.entries) break;
    bool names_one = false;
    EACH (used, outline->items.items[passage->item].symbol.uses)
      names_one |= map_get(&variables, outline->items.items[*used].symbol.name) != NULL;
    if (names_one && passage->defines) ptx_find_accesses(passage->text, &variables);
  }
  arena_free(&brief);
}
