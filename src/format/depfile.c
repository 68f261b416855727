#include "format/depfile.h"

#include <string.h>

#include "base/map.h"

static problem add_name(struct buffer *text, const char *name) {
  if (name[strcspn(name, "\n\r\t;|=")] || text_ends(name, "\\"))
    return text_format(text->arena, "a depfile cannot hold the name %s", name);
  for (const char *c = name; *c; c++) {
    /* Backslashes are plain, except before a character that is escaped. */
    const char next = c[strspn(c, "\\")];
    if (next && strchr(" #:", next)) buffer_add(text, "\\", 1);
    if (*c == '$') buffer_add(text, "$", 1);
    buffer_add(text, c, 1);
  }
  return NULL;
}

/* An empty rule for each input lets make go on when that file is gone. */
static problem add_inputs(struct buffer *rule, struct buffer *empty_rules, string_list inputs) {
  struct map seen = {0};
  FOR_EACH (input, inputs) {
    if (!map_add(rule->arena, &seen, *input, NULL)) continue;
    buffer_format(rule, " \\\n  ");
    problem failure = add_name(rule, *input);
    if (failure) return failure;
    buffer_format(empty_rules, "\n");
    add_name(empty_rules, *input);
    buffer_format(empty_rules, ":\n");
  }
  buffer_format(rule, "\n");
  return NULL;
}

problem depfile_write(struct arena *arena, const char *target, string_list inputs,
                      bool with_empty_rules, struct bytes *text) {
  struct buffer rule = {.arena = arena}, empty_rules = {.arena = arena};
  problem failure = add_name(&rule, target);
  buffer_format(&rule, ":");
  if (!failure) failure = add_inputs(&rule, &empty_rules, inputs);
  if (with_empty_rules) buffer_format(&rule, "%s", buffer_text(&empty_rules));
  *text = buffer_bytes(&rule);
  return failure;
}

/* mold puts the whole rule on one line; the other linkers give each file a line. */
static const char *without_folder(struct arena *arena, const char *line, const char *folder) {
  const char *first = line + strspn(line, " ");
  if (!strstr(line, folder)) return line;
  if (text_starts(first, folder)) return NULL;
  const string_list words = text_split(arena, line, ' ');
  string_list kept = {0};
  FOR_EACH (word, words)
    if (!strstr(*word, folder)) PUSH(arena, kept, *word);
  return text_join(arena, kept, " ");
}

problem depfile_amend(struct arena *arena, struct bytes old, const char *folder, string_list inputs,
                      struct bytes *text) {
  struct buffer rule = {.arena = arena}, empty_rules = {.arena = arena};
  const string_list lines = text_split(arena, text_copy(arena, old.data, old.size), '\n');
  bool in_rule = true;
  FOR_EACH (line, lines) {
    const bool continues = text_ends(*line, " \\");
    const char *kept = without_folder(arena, *line, folder);
    if (kept && in_rule)
      buffer_format(&rule, "%s%.*s", rule.size ? " \\\n" : "", (int)strlen(kept) - 2 * continues,
                    kept);
    else if (kept && *kept)
      buffer_format(&empty_rules, "\n%s\n", kept);
    in_rule = in_rule && continues;
  }
  problem failure = add_inputs(&rule, &empty_rules, inputs);
  buffer_format(&rule, "%s", buffer_text(&empty_rules));
  *text = buffer_bytes(&rule);
  return failure;
}
