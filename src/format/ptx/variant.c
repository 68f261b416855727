#include "format/ptx/variant.h"

#include <string.h>

#include "format/ptx/text.h"

/* What ".const" becomes in this word, or NULL. A constant does not change while a kernel runs. */
static const char *replacement_in(const char *word) {
  if (text_equal(word, ".const")) return ".global";
  if (!strstr(word, ".const.")) return NULL;
  if (text_starts(word, "ld.")) return ".global.nc";
  return text_starts(word, "cvta.") ? ".global" : NULL;
}

struct bytes ptx_without_constants(struct arena *arena, struct bytes ptx) {
  static const char space[] = ".const";
  struct buffer text = {.arena = arena};
  struct ptx_scanner scanner = {.text = ptx};
  const uint8_t *copied = ptx.data;
  for (const struct ptx_statement *statement; (statement = ptx_next(arena, &scanner));) {
    const char *replacement = NULL;
    for (size_t i = 0; !replacement && i < statement->words.count && i < 4; i++)
      replacement = replacement_in(statement->words.items[i]);
    const uint8_t *found =
        replacement ? memmem(statement->text.data, statement->text.size, space, strlen(space))
                    : NULL;
    if (!found) continue;
    buffer_add(&text, copied, (size_t)(found - copied));
    buffer_add(&text, replacement, strlen(replacement));
    copied = found + strlen(space);
  }
  buffer_add(&text, copied, (size_t)(ptx.data + ptx.size - copied));
  buffer_add(&text, NULL, 1);
  return buffer_bytes(&text);
}

bytes_list variant_build(struct arena *arena, const struct fatbin *fatbin) {
  bytes_list entries = {0};
  EACH (entry, fatbin->entries) {
    struct arena brief = {0};
    struct bytes plain;
    if (entry->kind == CODE_PTX && !fatbin_entry_plain(&brief, entry, &plain) && plain.size) {
      const struct bytes whole =
          fatbin_entry_replace(&brief, entry, ptx_without_constants(&brief, plain));
      PUSH(arena, entries, (struct bytes){arena_copy(arena, whole.data, whole.size), whole.size});
    }
    arena_free(&brief);
  }
  return entries.count ? fatbin_build(arena, entries) : entries;
}
