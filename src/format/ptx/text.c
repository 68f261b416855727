#include "format/ptx/text.h"

#include <string.h>

/* What a byte can be. Any other is 0. ptx_skip_nameless counts on this order. */
enum { LETTER = 1, DOT = 2, DIGIT = 4, PERCENT = 8, BETWEEN_OPERANDS = 16 };
// clang-format off
__extension__ static const uint8_t kinds[256] = {
    ['a' ... 'z'] = LETTER, ['A' ... 'Z'] = LETTER, ['_'] = LETTER, ['$'] = LETTER,
    ['0' ... '9'] = DIGIT, ['%'] = PERCENT, ['.'] = DOT,
    ['\t'] = BETWEEN_OPERANDS, [' '] = BETWEEN_OPERANDS, [','] = BETWEEN_OPERANDS,
    ['['] = BETWEEN_OPERANDS, [']'] = BETWEEN_OPERANDS, ['+'] = BETWEEN_OPERANDS,
    ['-'] = BETWEEN_OPERANDS, ['{'] = BETWEEN_OPERANDS, ['}'] = BETWEEN_OPERANDS};
// clang-format on

static bool in_name(uint8_t c) { return kinds[c] & (LETTER | DIGIT | PERCENT); }

bool ptx_is_name(const char *word) { return kinds[(uint8_t)*word] & (LETTER | PERCENT); }

static uint8_t peek(const struct ptx_scanner *scanner, size_t ahead) {
  return scanner->at + ahead < scanner->text.size ? scanner->text.data[scanner->at + ahead] : 0;
}

static void skip_past(struct ptx_scanner *scanner, const char *end) {
  const uint8_t *from = scanner->text.data + scanner->at;
  const uint8_t *found = memmem(from, scanner->text.size - scanner->at, end, strlen(end));
  scanner->at = found ? scanner->at + (size_t)(found - from) + strlen(end) : scanner->text.size;
}

/* Returns whether there is a word to read. */
static bool skip_to_word(struct ptx_scanner *scanner) {
  while (scanner->at < scanner->text.size) {
    const uint8_t c = peek(scanner, 0);
    if (c > '/') return true;
    const uint8_t next = peek(scanner, 1);
    const char *end = c == '"'                  ? "\""
                      : c == '/' && next == '/' ? "\n"
                      : c == '/' && next == '*' ? "*/"
                                                : NULL;
    if (!end && c > ' ') return true;
    scanner->at++;
    if (end) skip_past(scanner, end);
  }
  return false;
}

/* Most words are a few bytes, and there is nearly always room. */
static const char *keep_word(struct buffer *spellings, const uint8_t *word, size_t length) {
  const size_t offset = spellings->size;
  if (offset + length + 2 > spellings->capacity) buffer_add(spellings, NULL, length + 1);
  char *copy = spellings->data + offset;
  for (size_t i = 0; i < length; i++) copy[i] = (char)word[i];
  copy[length] = 0;
  spellings->size = offset + length + 1;
  return copy;
}

static const char *take_word(struct ptx_scanner *scanner) {
  const size_t start = scanner->at;
  const bool directive = peek(scanner, 0) == '.', is_long = directive || in_name(peek(scanner, 0));
  for (scanner->at++; is_long; scanner->at++) {
    const uint8_t c = peek(scanner, 0);
    if (c == ':' && peek(scanner, 1) == ':')
      scanner->at++;
    else if (!in_name(c) && (c != '.' || directive))
      break;
  }
  return keep_word(&scanner->spellings, scanner->text.data + start, scanner->at - start);
}

static void drop_last_word(struct ptx_scanner *scanner, const char *word) {
  scanner->spellings.size = (size_t)(word - scanner->spellings.data);
}

/* Deals with what stands between statements: braces, and directives that end with their line. */
static bool passes_over(struct ptx_scanner *scanner, const char *word) {
  if (*word == '{') scanner->depth++;
  if (*word == '}' && scanner->depth && !--scanner->depth) scanner->body_end = scanner->at;
  if (*word != '.') return *word == '{' || *word == '}';
  const bool is_section = text_equal(word, ".section");
  if (!is_section && !text_among(word, ".loc .file .version .target .address_size")) return false;
  skip_past(scanner, is_section ? "}" : "\n");
  return true;
}

/* A table may have millions of numbers, and a header such as cuRAND's puts it into every module.
 * This stops after a comma, so never inside a word. */
static void skip_numbers(struct ptx_scanner *scanner) {
  static const bool is_in_list[256] = {
      [','] = 1, [' '] = 1, ['0'] = 1, ['1'] = 1, ['2'] = 1, ['3'] = 1,
      ['4'] = 1, ['5'] = 1, ['6'] = 1, ['7'] = 1, ['8'] = 1, ['9'] = 1};
  const uint8_t *text = scanner->text.data;
  size_t end = scanner->at;
  while (end < scanner->text.size && is_in_list[text[end]]) end++;
  const uint8_t *comma = memrchr(text + scanner->at, ',', end - scanner->at);
  if (comma) scanner->at = (size_t)(comma + 1 - text);
}

/* Leaves its words in `spellings`, and returns how many they are. */
static size_t scan_statement(struct ptx_scanner *scanner, size_t *start) {
  size_t count = 0;
  bool has_value = false;
  while (skip_to_word(scanner)) {
    if (!count) *start = scanner->at;
    const char *word = take_word(scanner);
    has_value |= *word == '=';
    scanner->statement.opens_body = count && *word == '{' && !scanner->depth && !has_value;
    if (count && (*word == ';' || scanner->statement.opens_body)) break;
    const bool ends_label = count == 1 && *word == ':';
    if (ends_label || (!count && (*word == ';' || passes_over(scanner, word)))) {
      scanner->spellings.size = count = 0;
    } else if (has_value && !ptx_is_name(word) && *word != '=') {
      drop_last_word(scanner, word);
      skip_numbers(scanner);
    } else {
      count++;
    }
  }
  return count;
}

const struct ptx_statement *ptx_next(struct arena *arena, struct ptx_scanner *scanner) {
  struct ptx_statement *statement = &scanner->statement;
  scanner->spellings.arena = arena;
  scanner->spellings.size = statement->words.count = 0;
  size_t start = 0;
  const size_t count = scan_statement(scanner, &start);
  for (const char *word = scanner->spellings.data; statement->words.count < count;
       word += strlen(word) + 1)
    PUSH(arena, statement->words, word);
  statement->text = (struct bytes){scanner->text.data + start, scanner->at - start};
  statement->depth = scanner->depth;
  scanner->depth += statement->opens_body;
  return count ? statement : NULL;
}

struct bytes ptx_skip_nameless(struct ptx_scanner *scanner) {
  if (!scanner->depth || !skip_to_word(scanner) || kinds[peek(scanner, 0)] != LETTER)
    return (struct bytes){0};
  const uint8_t *start = scanner->text.data + scanner->at;
  const uint8_t *end = memchr(start, ';', scanner->text.size - scanner->at);
  if (!end) return (struct bytes){0};
  /* A letter or a dot may go on with a word, but not begin one. No branch, for speed. */
  bool needs_words = false;
  for (const uint8_t *at = start + 1; at < end; at++)
    needs_words |= kinds[*at] <= (kinds[at[-1]] & BETWEEN_OPERANDS ? DOT : 0);
  if (needs_words) return (struct bytes){0};
  scanner->at += (size_t)(end + 1 - start);
  return (struct bytes){start, (size_t)(end + 1 - start)};
}
