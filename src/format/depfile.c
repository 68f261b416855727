#include "format/depfile.h"

#include <string.h>

#include "base/map.h"
#include "base/path.h"

static bool can_hold(const char *name) {
  return !name[strcspn(name, "\n\r\t;|=")] && !text_ends(name, "\\");
}

/* The trouble may be in a folder above the whole build, or in a link. NULL if no name will do. */
static const char *usable_name(struct arena *arena, const char *name) {
  if (can_hold(name)) return name;
  const char *here = path_real(arena, ".");
  const char *relative = here ? path_relative(arena, here, path_absolute(arena, name)) : name;
  return can_hold(relative) ? relative : NULL;
}

static void add_name(struct buffer *text, const char *name) {
  for (const char *c = name; *c; c++) {
    /* Backslashes are plain, except before a character that is escaped. */
    const char next = c[strspn(c, "\\")];
    if (next && strchr(" #:", next)) buffer_add(text, "\\", 1);
    if (*c == '$') buffer_add(text, "$", 1);
    buffer_add(text, c, 1);
  }
}

/* An empty rule for each input lets make go on when that file is gone. */
static void add_inputs(struct buffer *rule, struct buffer *empty_rules, string_list inputs,
                       string_list *left_out) {
  struct map seen = {0};
  EACH (input, inputs) {
    if (!map_add(rule->arena, &seen, *input, NULL)) continue;
    const char *name = usable_name(rule->arena, *input);
    if (!name) {
      PUSH(rule->arena, *left_out, *input);
      continue;
    }
    buffer_format(rule, " \\\n  ");
    add_name(rule, name);
    buffer_format(empty_rules, "\n");
    add_name(empty_rules, name);
    buffer_format(empty_rules, ":\n");
  }
  buffer_format(rule, "\n");
}

struct bytes depfile_write(struct arena *arena, const char *target, string_list inputs,
                           bool with_empty_rules, string_list *left_out) {
  struct buffer rule = {.arena = arena}, empty_rules = {.arena = arena};
  const char *name = usable_name(arena, target);
  if (!name) {
    PUSH(arena, *left_out, target);
    return bytes_of_text("");
  }
  add_name(&rule, name);
  buffer_format(&rule, ":");
  add_inputs(&rule, &empty_rules, inputs, left_out);
  if (with_empty_rules) buffer_format(&rule, "%s", buffer_text(&empty_rules));
  return buffer_bytes(&rule);
}

/* mold puts the whole rule on one line; the other linkers give each file a line. */
static const char *without_folder(struct arena *arena, const char *line, const char *folder) {
  const char *first = line + strspn(line, " ");
  if (!strstr(line, folder)) return line;
  if (text_starts(first, folder)) return NULL;
  string_list kept = {0};
  EACH (word, text_split(arena, line, ' '))
    if (!strstr(*word, folder)) PUSH(arena, kept, *word);
  return text_join(arena, kept, " ");
}

struct bytes depfile_amend(struct arena *arena, struct bytes old, const char *folder,
                           string_list inputs, string_list *left_out) {
  struct buffer rule = {.arena = arena}, empty_rules = {.arena = arena};
  bool in_rule = true;
  EACH (line, text_split(arena, text_copy(arena, old.data, old.size), '\n')) {
    const bool continues = text_ends(*line, " \\");
    const char *kept = without_folder(arena, *line, folder);
    if (kept && in_rule)
      buffer_format(&rule, "%s%.*s", rule.size ? " \\\n" : "", (int)strlen(kept) - 2 * continues,
                    kept);
    else if (kept && *kept)
      buffer_format(&empty_rules, "\n%s\n", kept);
    in_rule = in_rule && continues;
  }
  string_list added = {0};
  EACH (input, inputs)
    if (can_hold(*input) || !bytes_contain(old, *input)) PUSH(arena, added, *input);
  add_inputs(&rule, &empty_rules, added, left_out);
  buffer_format(&rule, "%s", buffer_text(&empty_rules));
  return buffer_bytes(&rule);
}
