/* Two parts that inline one function each get its string, under whatever name the optimizer likes:
 *
 *   .global .align 1 .b8 $str$3[7] = {115, 112, 104, 101, 114, 101, 0};
 *
 * With a copy each, the image would be larger, and the string would have two addresses. So such
 * data is named after its contents, and one last piece defines it for all the others. */
#include "lto/literals.h"

#include <ctype.h>
#include <string.h>

#include "base/hash.h"

static bool continues_name(uint8_t letter) {
  return isalnum(letter) || letter == '_' || letter == '$';
}

void literals_rename(struct buffer *text, struct bytes from, const struct map *names) {
  struct arena brief = {0};
  struct buffer word = {.arena = &brief};
  size_t done = 0;
  for (size_t at = 0, end; names->entries && at < from.size; at = end + 1) {
    for (end = at; end < from.size && continues_name(from.data[end]);) end++;
    const bool is_name = end > at && !isdigit(from.data[at]) &&
                         (!at || (from.data[at - 1] != '%' && from.data[at - 1] != '.'));
    if (!is_name) continue;
    word.size = 0;
    buffer_add(&word, from.data + at, end - at);
    buffer_add(&word, "", 1);
    const char *other = map_get(names, (const char *)word.data);
    if (!other) continue;
    buffer_add(text, from.data + done, at - done);
    buffer_add(text, other, strlen(other));
    done = end;
  }
  buffer_add(text, from.data + done, from.size - done);
  arena_free(&brief);
}

static struct bytes renamed(struct arena *arena, struct bytes text, const char *from,
                            const char *to) {
  struct map names = {0};
  struct buffer result = {.arena = arena};
  map_add(arena, &names, from, to);
  literals_rename(&result, text, &names);
  return buffer_bytes(&result);
}

/* Two arrays of the source stay two, even if they are equal. The $ marks the compiler's data. */
const char *literals_add(struct arena *arena, struct literals *literals,
                         const struct ptx_outline *outline, const struct ptx_passage *passage) {
  struct arena brief = {0};
  const char *own = outline->items.items[passage->item].symbol.name;
  const struct bytes text = {passage->text.data + passage->linkage_size,
                             passage->text.size - passage->linkage_size};
  const struct bytes identity = symbol_is_in_function(own) ? text : renamed(&brief, text, own, "$");
  const char *name = text_format(arena, "$%016jx", (uintmax_t)hash_bytes(identity).low);
  if (map_add(arena, &literals->by_name, name, name)) {
    const struct bytes definition = renamed(&brief, text, own, name);
    PUSH(arena, literals->all,
         (struct literal){name, text_copy(arena, definition.data, definition.size)});
  }
  literals->header = (struct bytes){
      outline->text.data, (size_t)(outline->passages.items[0].text.data - outline->text.data)};
  arena_free(&brief);
  return name;
}

static int compare_literals(const void *left, const void *right) {
  return strcmp(((const struct literal *)left)->name, ((const struct literal *)right)->name);
}

struct bytes literals_piece(struct arena *arena, struct literals *literals) {
  struct buffer text = {.arena = arena};
  if (!literals->all.count) return (struct bytes){0};
  SORT(literals->all, compare_literals);
  /* The rest of a header differs between parts, and any of them may have come last. */
  EACH (line,
        text_split(arena, text_copy(arena, literals->header.data, literals->header.size), '\n'))
    if (text_starts(*line, ".version") || text_starts(*line, ".target") ||
        text_starts(*line, ".address_size"))
      buffer_format(&text, "%s\n", *line);
  EACH (literal, literals->all) buffer_format(&text, ".visible %s\n", literal->definition);
  return buffer_bytes(&text);
}
