/* No list of the options that take files is complete, and the cache does not depend on one. A job's
 * folder holds only what the key covers, and a tool needs a slash to reach anything else. */
#include "nvlink/user_options.h"

#include <string.h>

#include "base/path.h"

static const char file_options[] =
    "-dot --dot-file --register-link-binaries -time --time -uidx --uidx-file -nvvmpath --nvvmpath "
    "-fatbin --embedded-fatbin -apply-controls --apply-controls";

/* nvlink too goes by the ending. */
static bool is_input(const char *word) {
  const char *ending = strrchr(word, '.');
  return *word != '-' && ending && text_among(ending, ".cubin .ptx .fatbin .ltoir .nvvm .bc .so") &&
         path_is_file(word);
}

/* An image of fatbinary's is a list such as "kind=ptx,sm=90,file=a.ptx". */
static const char *anchor_image(struct arena *arena, const char *image) {
  const string_list fields = text_split(arena, image, ',');
  EACH (field, fields) {
    const char *file = text_after(*field, "file=");
    if (file) *field = text_format(arena, "file=%s", path_absolute(arena, file));
  }
  return text_join(arena, fields, ",");
}

/* `option` is "" for a word that follows none. */
static const char *anchor_value(struct arena *arena, const char *option, const char *value) {
  if (text_among(option, "-image2 --image2 -image3 --image3")) return anchor_image(arena, value);
  const bool is_file = text_among(option, file_options) && *value != '-';
  return is_file || is_input(value) ? path_absolute(arena, value) : value;
}

static const char *anchor_word(struct arena *arena, string_list words, size_t index) {
  const char *word = words.items[index], *equals = strchr(word, '=');
  if (*word != '-' || !equals)
    return anchor_value(arena, index ? words.items[index - 1] : "", word);
  const char *option = text_copy(arena, word, (size_t)(equals - word));
  return text_format(arena, "%s=%s", option, anchor_value(arena, option, equals + 1));
}

/* ptxas gets its options as one word. */
static const char *anchor_for_ptxas(struct arena *arena, const char *value) {
  const string_list words = text_split(arena, value, ' ');
  string_list anchored = {0};
  for (size_t i = 0; i < words.count; i++) PUSH(arena, anchored, anchor_word(arena, words, i));
  return text_join(arena, anchored, " ");
}

string_list user_options_anchor(struct arena *arena, string_list words) {
  string_list anchored = {0};
  for (size_t i = 0; i < words.count; i++) {
    const bool for_ptxas = i && text_among(words.items[i - 1], "-Xptxas --Xptxas");
    PUSH(arena, anchored,
         for_ptxas ? anchor_for_ptxas(arena, words.items[i]) : anchor_word(arena, words, i));
  }
  return anchored;
}

const char *user_options_outside_file(struct arena *arena, const struct device_options *options,
                                      bool lto) {
  const string_list lists[] = {options->nvlink_flags, options->fatbinary_flags,
                               lto ? options->lto_flags : (string_list){0}};
  for (size_t i = 0; i < COUNT_OF(lists); i++) {
    EACH (word, user_options_anchor(arena, lists[i]))
      if (strchr(*word, '/')) return *word;
  }
  return NULL;
}
