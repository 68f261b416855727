#include "format/ptx_outline.h"

#include <stdlib.h>
#include <string.h>

#include "format/ptx.h"
#include "format/ptx_writes.h"

struct reading {
  struct arena *arena;
  struct ptx_outline *outline;
  struct ptx_scanner scanner;
  bool in_function;     /* the last passage */
  index_list last_user; /* for each item, plus one: keeps repeats out of `uses` */
};

struct ptx_item *ptx_outline_find(const struct ptx_outline *outline, const char *name) {
  const uint32_t *index = map_get(&outline->indices, name);
  return index ? &outline->items.items[*index] : NULL;
}

/* A shared variable is declared like a global one. */
static bool read_declaration(const struct ptx_statement *statement, struct ptx_item *item) {
  const string_list words = statement->words;
  *item = (struct ptx_item){0};
  if (*words.items[0] != '.') return false;
  for (size_t i = 0; i < words.count && i < 2; i++) {
    if (!text_equal(words.items[i], ".shared")) continue;
    words.items[i] = ".global";
    item->is_shared = true;
  }
  if (!ptx_declaration(statement, &item->symbol)) return false;
  for (size_t i = 0; symbol_is_data(&item->symbol) && i + 1 < words.count; i++) {
    item->is_managed |= text_equal(words.items[i], ".managed");
    if (text_equal(words.items[i], ".align"))
      item->alignment = strtoull(words.items[i + 1], NULL, 10);
  }
  return true;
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
  FOR_EACH (word, statement->words) {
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
  if (!end_function(reading)) return false;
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
  return true;
}

static bool read_inner(struct reading *reading, const struct ptx_statement *statement) {
  struct ptx_item item;
  if (!reading->in_function) return false;
  if (read_declaration(statement, &item)) {
    /* A copy of the function would copy a variable in its body. */
    if (!item.is_shared) return false;
    declare(reading, item);
  }
  note_uses(reading, statement, last_passage(reading)->item);
  return true;
}

bool ptx_outline_read(struct arena *arena, struct bytes ptx, struct ptx_outline *outline) {
  const uint8_t *end = ptx.size ? memchr(ptx.data, 0, ptx.size) : NULL;
  if (end) ptx.size = (size_t)(end - ptx.data);
  *outline = (struct ptx_outline){.text = ptx};
  struct reading reading = {.arena = arena, .outline = outline, .scanner = {.text = ptx}};
  struct arena brief = {0};
  bool readable = true;
  for (const struct ptx_statement *statement;
       readable && (statement = ptx_next(&brief, &reading.scanner));)
    readable = statement->depth ? read_inner(&reading, statement) : read_outer(&reading, statement);
  arena_free(&brief);
  return readable && end_function(&reading);
}

/* Only the functions that name such a variable are read again. */
void ptx_outline_find_accesses(struct ptx_outline *outline,
                               bool (*wanted)(const struct ptx_item *item)) {
  struct arena brief = {0};
  struct map variables = {0};
  FOR_EACH (item, outline->items)
    if (symbol_is_data(&item->symbol) && !item->is_shared && wanted(item))
      map_add(&brief, &variables, item->symbol.name, &item->accesses);
  FOR_EACH (passage, outline->passages) {
    if (!variables.entries) break;
    bool names_one = false;
    FOR_EACH (used, outline->items.items[passage->item].symbol.uses)
      names_one |= map_get(&variables, outline->items.items[*used].symbol.name) != NULL;
    if (names_one && passage->defines) ptx_find_accesses(passage->text, &variables);
  }
  arena_free(&brief);
}
