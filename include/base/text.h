/* Strings and byte buffers in an arena. */
#pragma once

#include <stdarg.h>

#include "base/arena.h"

/* A function that returns a `problem` gives NULL on success, and otherwise the cause in words. */
typedef const char *problem;

#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))

char *text_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
char *text_vformat(struct arena *arena, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
char *text_copy(struct arena *arena, const void *text, size_t length);
bool text_equal(const char *a, const char *b);
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);
/* What follows `prefix`, or NULL if the text starts otherwise. */
const char *text_after(const char *text, const char *prefix);
/* Whether `word` is one of the space-separated `words`. */
bool text_among(const char *word, const char *words);
/* The same for "name" or "name=value". `value` gets NULL for the first. */
bool option_among(const char *word, const char *names, const char **value);
/* A variable of the environment; NULL if it is unset or empty. */
const char *setting(const char *variable);
/* Keeps empty pieces. */
string_list text_split(struct arena *arena, const char *text, char separator);
char *text_join(struct arena *arena, string_list list, const char *separator);
/* Edits needed to turn one into the other; more than `limit` is given as limit + 1. */
size_t text_distance(struct arena *arena, const char *a, const char *b, size_t limit);
/* Control characters and invalid UTF-8 become \xNN. */
const char *text_printable(struct arena *arena, const char *text);

void list_append(struct arena *arena, string_list *list, string_list more);
string_list list_copy(struct arena *arena, string_list list);
bool list_has(string_list list, const char *text);
void list_add_once(struct arena *arena, string_list *list, const char *text);
#define LIST_ADD(arena, list, ...)                         \
  list_append(arena, &(list),                              \
              (string_list){(const char *[]){__VA_ARGS__}, \
                            sizeof((const char *[]){__VA_ARGS__}) / sizeof(const char *), 0})

struct bytes bytes_of_text(const char *text);
bool bytes_start(struct bytes bytes, const char *prefix);
bool bytes_contain(struct bytes bytes, const char *text);
/* False, leaving `part` alone, if the range is not inside `whole`. */
bool bytes_slice(struct bytes whole, uint64_t offset, uint64_t size, struct bytes *part);
/* Copies out a range, which may be unaligned. */
bool bytes_read(struct bytes whole, uint64_t offset, void *value, size_t size);
/* The string at `offset`, or NULL if it does not end inside `whole`. */
const char *bytes_string(struct bytes whole, uint64_t offset);

/* Starts zeroed but for the arena. Its data always ends with an uncounted NUL. */
struct buffer {
  struct arena *arena;
  char *data;
  size_t size, capacity;
};

/* Appends bytes, or zeros for NULL, and returns their offset. */
size_t buffer_add(struct buffer *buffer, const void *data, size_t size);
void buffer_format(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_align(struct buffer *buffer, size_t alignment);
const char *buffer_text(const struct buffer *buffer);
struct bytes buffer_bytes(const struct buffer *buffer);
