#include "format/linker_script.h"

#include <ctype.h>
#include <string.h>

static const char *skip_blanks(const char *at) {
  for (;;) {
    while (isspace((uint8_t)*at) || *at == ',' || *at == ';') at++;
    if (*at != '/' || at[1] != '*') return at;
    const char *end = strstr(at + 2, "*/");
    at = end ? end + 2 : at + strlen(at);
  }
}

static const char *take_word(struct arena *arena, const char **at) {
  const bool quoted = **at == '"';
  const char *start = *at + quoted;
  const size_t length = strcspn(start, quoted ? "\"" : " \t\r\n\f\v,;()");
  *at = start + length + (quoted && start[length]);
  return text_copy(arena, start, length);
}

bool linker_script_read(struct arena *arena, struct bytes text, struct linker_script *script) {
  if (!text.size || memchr(text.data, 0, text.size)) return false;
  bool is_script = false;
  string_list *list = NULL;
  size_t depth = 0;
  for (const char *at = skip_blanks(text_copy(arena, text.data, text.size)); *at;
       at = skip_blanks(at)) {
    if (*at == '(' || *at == ')') {
      depth = *at++ == '(' ? depth + 1 : depth - (depth > 0);
      if (!depth) list = NULL;
      continue;
    }
    const char *word = take_word(arena, &at);
    at = skip_blanks(at);
    if (!depth) {
      list = NULL;
      if (*at == '(' && text_among(word, "INPUT GROUP")) list = &script->inputs;
      if (*at == '(' && text_equal(word, "SEARCH_DIR")) list = &script->folders;
      is_script |= list || (*at == '{' && text_among(word, "SECTIONS VERSION")) ||
                   (*at == '(' && text_among(word, "OUTPUT_FORMAT EXTERN PROVIDE"));
    } else if (list && *word && !text_equal(word, "AS_NEEDED")) {
      PUSH(arena, *list, word);
    }
  }
  return is_script;
}
