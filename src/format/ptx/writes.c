/* An address travels from a variable's name through registers. Each instruction either passes it on
 * to its result, or uses it. What is done to a register is then done to all that flow into it,
 * whatever the order of the instructions, which errs on the side of a write. */
#include "format/ptx/writes.h"

#include <string.h>

#include "format/ptx/text.h"

struct place {
  unsigned accesses;
  unsigned *result; /* NULL for a register */
  ARRAY(struct place *) sources;
};

struct flow {
  struct arena arena; /* for one function */
  const struct map *variables;
  struct map places;
};

/* NULL for a word that holds no address of interest. Inline assembly names registers freely. */
static struct place *place_of(struct flow *flow, const char *word) {
  if (!ptx_is_name(word)) return NULL;
  struct place *place = map_get(&flow->places, word);
  if (place) return place;
  place = NEW(&flow->arena, struct place);
  place->result = map_get(flow->variables, word);
  map_add(&flow->arena, &flow->places, text_copy(&flow->arena, word, strlen(word)), place);
  return place;
}

static void mark(struct flow *flow, struct place *first, unsigned accesses) {
  if (!first || (first->accesses & accesses) == accesses) return;
  ARRAY(struct place *) todo = {0};
  PUSH(&flow->arena, todo, first);
  while (todo.count) {
    struct place *place = todo.items[--todo.count];
    if ((place->accesses & accesses) == accesses) continue;
    place->accesses |= accesses;
    if (place->result) *place->result |= accesses;
    EACH (source, place->sources) PUSH(&flow->arena, todo, *source);
  }
}

static bool is_operation(const char *word, const char *names) {
  char name[16] = {0};
  const size_t length = strcspn(word, ".");
  if (length < sizeof name) memcpy(name, word, length);
  return length < sizeof name && text_among(name, names);
}

static void pass_on(struct flow *flow, string_list operands) {
  struct place *result = place_of(flow, operands.items[0]);
  for (size_t i = 1; i < operands.count; i++) {
    struct place *source = place_of(flow, operands.items[i]);
    if (source && result) PUSH(&flow->arena, result->sources, source);
    mark(flow, source, result ? result->accesses : ACCESS_ESCAPE);
  }
}

static void read_instruction(struct flow *flow, string_list words) {
  size_t at = 0;
  if (*words.items[0] == '@') at = words.count > 1 && *words.items[1] == '!' ? 3 : 2;
  if (at + 1 >= words.count) return;
  const char *operation = words.items[at];
  const string_list operands = {words.items + at + 1, words.count - at - 1, 0};
  if (is_operation(operation, "setp prefetch prefetchu bra")) return;
  if (is_operation(operation, "mov cvta cvt add sub mad and or selp")) {
    pass_on(flow, operands);
    return;
  }
  const bool loads = is_operation(operation, "ld ldu"),
             stores = is_operation(operation, "st atom red");
  const unsigned load = strstr(operation, ".nc") ? 0 : ACCESS_LOAD;
  bool is_address = false;
  EACH (word, operands) {
    is_address = (is_address || **word == '[') && **word != ']';
    if (loads && is_address) mark(flow, place_of(flow, *word), load);
    if (!loads)
      mark(flow, place_of(flow, *word), stores && is_address ? ACCESS_STORE : ACCESS_ESCAPE);
  }
}

void ptx_find_accesses(struct bytes ptx, const struct map *variables) {
  struct arena arena = {0};
  struct flow flow = {.variables = variables};
  struct ptx_scanner scanner = {.text = ptx};
  for (const struct ptx_statement *statement; (statement = ptx_next(&arena, &scanner));) {
    if (statement->opens_body) {
      arena_free(&flow.arena);
      flow = (struct flow){.variables = variables};
    } else if (*statement->words.items[0] != '.') {
      read_instruction(&flow, statement->words);
    }
    bool in_value = false;
    EACH (word, statement->words) {
      if (in_value) mark(&flow, place_of(&flow, *word), ACCESS_ESCAPE);
      in_value |= **word == '=';
    }
  }
  arena_free(&flow.arena);
  arena_free(&arena);
}
