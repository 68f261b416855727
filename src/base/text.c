#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *text_vformat(struct arena *arena, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  const int length = vsnprintf(NULL, 0, format, again);
  va_end(again);
  const size_t size = length < 0 ? 1 : (size_t)length + 1;
  char *text = arena_alloc(arena, size);
  vsnprintf(text, size, format, arguments);
  return text;
}

char *text_format(struct arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = text_vformat(arena, format, arguments);
  va_end(arguments);
  return text;
}

char *text_copy(struct arena *arena, const void *text, size_t length) {
  char *copy = arena_alloc(arena, length + 1);
  return length ? memcpy(copy, text, length) : copy;
}

bool text_equal(const char *a, const char *b) { return strcmp(a, b) == 0; }

const char *text_after(const char *text, const char *prefix) {
  const size_t length = strlen(prefix);
  return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

bool text_starts(const char *text, const char *prefix) { return text_after(text, prefix); }

bool text_ends(const char *text, const char *suffix) {
  const size_t length = strlen(text), tail = strlen(suffix);
  return length >= tail && text_equal(text + length - tail, suffix);
}

static bool lists_word(const char *words, const char *word, size_t length) {
  while (*words) {
    const size_t each = strcspn(words, " ");
    if (each == length && memcmp(words, word, length) == 0) return true;
    words += each + (words[each] == ' ');
  }
  return false;
}

bool text_among(const char *word, const char *words) {
  return lists_word(words, word, strlen(word));
}

bool option_among(const char *word, const char *names, const char **value) {
  const size_t length = strcspn(word, "=");
  *value = word[length] ? word + length + 1 : NULL;
  return lists_word(names, word, length);
}

const char *setting(const char *variable) {
  const char *value = getenv(variable);
  return value && *value ? value : NULL;
}

string_list text_split(struct arena *arena, const char *text, char separator) {
  string_list pieces = {0};
  for (;;) {
    const char *end = strchrnul(text, separator);
    PUSH(arena, pieces, text_copy(arena, text, (size_t)(end - text)));
    if (!*end) return pieces;
    text = end + 1;
  }
}

char *text_join(struct arena *arena, string_list list, const char *separator) {
  struct buffer joined = {.arena = arena};
  buffer_add(&joined, NULL, 0);
  EACH (item, list) buffer_format(&joined, "%s%s", item == list.items ? "" : separator, *item);
  return joined.data;
}

size_t text_distance(struct arena *arena, const char *a, const char *b, size_t limit) {
  const size_t rows = strlen(a), columns = strlen(b);
  if (rows > columns + limit || columns > rows + limit) return limit + 1;
  size_t *row = arena_alloc(arena, (columns + 1) * sizeof *row);
  for (size_t j = 0; j <= columns; j++) row[j] = j;
  for (size_t i = 0; i < rows; i++) {
    size_t diagonal = row[0]++, least = row[0];
    for (size_t j = 0; j < columns; j++) {
      const size_t replace = diagonal + (a[i] != b[j]);
      const size_t gap = 1 + (row[j] < row[j + 1] ? row[j] : row[j + 1]);
      diagonal = row[j + 1];
      row[j + 1] = replace < gap ? replace : gap;
      if (row[j + 1] < least) least = row[j + 1];
    }
    if (least > limit) return limit + 1;
  }
  return row[columns] > limit ? limit + 1 : row[columns];
}

/* The length of the printable UTF-8 character at `text`, or 0. */
static size_t printable_length(const uint8_t *text) {
  if (*text < 0x80) return *text >= ' ' && *text != 0x7f;
  const size_t length = *text >= 0xf0 ? 4 : 2 + (*text >= 0xe0);
  uint32_t code = *text & (0xffU >> (length + 1));
  for (size_t i = 1; i < length; i++) {
    if ((text[i] & 0xc0) != 0x80) return 0;
    code = code << 6 | (text[i] & 0x3fU);
  }
  static const uint32_t least[] = {0xa0, 0x800, 0x10000};
  const bool valid = *text >= 0xc2 && *text <= 0xf4 && code >= least[length - 2] &&
                     code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  return valid ? length : 0;
}

const char *text_printable(struct arena *arena, const char *text) {
  struct buffer result = {.arena = arena};
  for (const uint8_t *at = (const uint8_t *)text; *at;) {
    const size_t length = printable_length(at);
    if (length)
      buffer_add(&result, at, length);
    else
      buffer_format(&result, "\\x%02x", *at);
    at += length ? length : 1;
  }
  return buffer_text(&result);
}

void list_append(struct arena *arena, string_list *list, string_list more) {
  EACH (item, more) PUSH(arena, *list, *item);
}

string_list list_copy(struct arena *arena, string_list list) {
  return (string_list){arena_copy(arena, list.items, list.count * sizeof *list.items), list.count,
                       list.count};
}

bool list_has(string_list list, const char *text) {
  EACH (item, list)
    if (text_equal(*item, text)) return true;
  return false;
}

void list_add_once(struct arena *arena, string_list *list, const char *text) {
  if (!list_has(*list, text)) PUSH(arena, *list, text);
}

struct bytes bytes_of_text(const char *text) {
  return (struct bytes){(const uint8_t *)text, strlen(text)};
}

bool bytes_start(struct bytes bytes, const char *prefix) {
  return bytes.size >= strlen(prefix) && memcmp(bytes.data, prefix, strlen(prefix)) == 0;
}

bool bytes_contain(struct bytes bytes, const char *text) {
  return bytes.size && memmem(bytes.data, bytes.size, text, strlen(text));
}

bool bytes_slice(struct bytes whole, uint64_t offset, uint64_t size, struct bytes *part) {
  if (offset > whole.size || size > whole.size - offset) return false;
  *part = (struct bytes){whole.data ? whole.data + offset : NULL, size};
  return true;
}

bool bytes_read(struct bytes whole, uint64_t offset, void *value, size_t size) {
  struct bytes part;
  if (!bytes_slice(whole, offset, size, &part) || !part.data) return false;
  memcpy(value, part.data, size);
  return true;
}

const char *bytes_string(struct bytes whole, uint64_t offset) {
  if (offset >= whole.size || !memchr(whole.data + offset, 0, whole.size - offset)) return NULL;
  return (const char *)whole.data + offset;
}

size_t buffer_add(struct buffer *buffer, const void *data, size_t size) {
  const size_t offset = buffer->size;
  if (offset + size >= buffer->capacity) {
    buffer->capacity = 2 * offset + size + 64;
    char *grown = arena_alloc(buffer->arena, buffer->capacity);
    buffer->data = offset ? memcpy(grown, buffer->data, offset) : grown;
  }
  if (data && size) memcpy(buffer->data + offset, data, size);
  buffer->size += size;
  return offset;
}

void buffer_format(struct buffer *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  const char *text = text_vformat(buffer->arena, format, arguments);
  va_end(arguments);
  buffer_add(buffer, text, strlen(text));
}

void buffer_align(struct buffer *buffer, size_t alignment) {
  buffer_add(buffer, NULL, (alignment - buffer->size % alignment) % alignment);
}

const char *buffer_text(const struct buffer *buffer) { return buffer->data ? buffer->data : ""; }

struct bytes buffer_bytes(const struct buffer *buffer) {
  return (struct bytes){(const uint8_t *)buffer_text(buffer), buffer->size};
}
