#include "format/response_file.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/path.h"
#include "format/nvcc_options.h"

static const char unclosed[] = "a quotation mark is not closed";

static size_t line_break_length(struct bytes text, size_t at) {
  const size_t carriage = at < text.size && text.data[at] == '\r';
  return at + carriage < text.size && text.data[at + carriage] == '\n' ? carriage + 1 : 0;
}

problem response_split(struct arena *arena, struct bytes text, string_list *words) {
  if (text.size && memchr(text.data, 0, text.size)) return "not UTF-8 text (it has NUL bytes)";
  char *word = arena_alloc(arena, text.size + 1), *end = word, quote = 0;
  bool started = false;
  for (size_t at = bytes_start(text, "\xef\xbb\xbf") ? 3 : 0; at < text.size; at++) {
    const char c = (char)text.data[at];
    if (c == '\\' && !quote && line_break_length(text, at + 1)) {
      at += line_break_length(text, at + 1);
    } else if (!quote && isspace((uint8_t)c)) {
      if (!started) continue;
      PUSH(arena, *words, word);
      word = ++end;
      started = false;
    } else {
      started = true;
      if (c == '\\' && at + 1 < text.size)
        *end++ = (char)text.data[++at];
      else if (c == quote)
        quote = 0;
      else if (!quote && (c == '"' || c == '\''))
        quote = c;
      else
        *end++ = c;
    }
  }
  if (started) PUSH(arena, *words, word);
  return quote ? unclosed : NULL;
}

struct expansion {
  struct arena *arena;
  bool nvcc_syntax;
  string_list *words, *files;
  size_t seen;
};

static problem expand_words(struct expansion *expansion, string_list words, int depth);

static problem expand_file(struct expansion *expansion, const char *path, int depth) {
  struct arena *arena = expansion->arena;
  /* A file costs as much as many words, so that files which only name each other end soon. */
  expansion->seen += 100;
  struct arena brief = {0};
  struct bytes text;
  string_list words = {0};
  problem failure = file_map(&brief, path, &text);
  if (!failure) failure = response_split(arena, text, &words);
  arena_free(&brief);
  /* For GCC, Clang and the linkers, the end of the file closes it. */
  if (failure == unclosed && !expansion->nvcc_syntax) failure = NULL;
  if (!failure && depth == LIMIT_NESTING)
    failure = text_format(arena, "response files nest deeper than %d, the limit", LIMIT_NESTING);
  if (failure) return text_format(arena, "%s: %s", path, failure);
  PUSH(arena, *expansion->files, path);
  return expand_words(expansion, words, depth + 1);
}

/* The comma-separated files of an --options-file at `*index`, which moves to its last word. */
static const char *options_files(string_list words, size_t *index) {
  const char *files;
  const struct nvcc_option *option = nvcc_option_find(words.items[*index], &files);
  if (!option || option->meaning != NVCC_OPTIONS_FILE) return NULL;
  return !files && *index + 1 < words.count ? words.items[++*index] : files;
}

/* The word behind such an option is another tool's, even if it names a file of options. */
static bool passes_next_word_on(const char *word) {
  const char *value;
  const struct nvcc_option *option = nvcc_option_find(word, &value);
  switch (option && !value ? option->meaning : NVCC_NOTHING) {
  case NVCC_COMPILER_OPTIONS:
  case NVCC_FATBIN_OPTIONS:
  case NVCC_LINKER_OPTIONS:
  case NVCC_NVLINK_OPTIONS:
  case NVCC_PTXAS_OPTIONS: return true;
  default: return false;
  }
}

/* GCC, Clang and the linkers keep the word if there is no such file, as in -rpath @loader_path. */
static bool names_response_file(const struct expansion *expansion, const char *word) {
  return *word == '@' && word[1] &&
         (expansion->nvcc_syntax || path_identity(expansion->arena, word + 1));
}

static problem expand_words(struct expansion *expansion, string_list words, int depth) {
  problem failure = NULL;
  for (size_t i = 0; !failure && i < words.count; i++) {
    if (++expansion->seen > LIMIT_WORDS)
      return text_format(expansion->arena,
                         "the command and its response files have over %d words, the limit",
                         LIMIT_WORDS);
    const char *word = words.items[i];
    const char *files = expansion->nvcc_syntax ? options_files(words, &i) : NULL;
    if (files) {
      EACH (path, text_split(expansion->arena, files, ','))
        if (!failure) failure = expand_file(expansion, *path, depth);
    } else if (names_response_file(expansion, word)) {
      failure = expand_file(expansion, word + 1, depth);
    } else {
      PUSH(expansion->arena, *expansion->words, word);
      if (expansion->nvcc_syntax && passes_next_word_on(word) && i + 1 < words.count)
        PUSH(expansion->arena, *expansion->words, words.items[++i]);
    }
  }
  return failure;
}

problem response_expand(struct arena *arena, string_list words, bool nvcc_syntax,
                        string_list *expanded, string_list *files) {
  struct expansion expansion = {arena, nvcc_syntax, expanded, files, 0};
  return expand_words(&expansion, words, 0);
}

struct bytes response_join(struct arena *arena, string_list words) {
  struct buffer text = {.arena = arena};
  EACH (word, words) {
    buffer_add(&text, "\"", 1);
    for (const char *c = *word; *c; c++) {
      if (*c == '"' || *c == '\\') buffer_add(&text, "\\", 1);
      buffer_add(&text, c, 1);
    }
    buffer_add(&text, "\"\n", 2);
  }
  return buffer_bytes(&text);
}
