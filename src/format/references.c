/* A reference to a static has the form <prefix>*<name>, and for a kernel one more star follows.
 * Each symbol of a module is looked up, and there can be ten thousand, so the list gets an index.
 */
#include "format/references.h"

#include <string.h>

static bool pattern_matches(const char *pattern, const char *name) {
  size_t length = strcspn(pattern, "*");
  if (strncmp(pattern, name, length) != 0) return false;
  while (name && pattern[length]) {
    name += length;
    pattern += length + 1;
    length = strcspn(pattern, "*");
    name = memmem(name, strlen(name), pattern, length);
  }
  return name != NULL;
}

static void index_references(struct arena *arena, struct reference_index *index,
                             struct bytes list) {
  *index = (struct reference_index){.of = list.data};
  const char *each;
  for (size_t at = 0; (each = bytes_string(list, at)); at += strlen(each) + 1) {
    const char *star = strrchr(each, '*');
    if (!star)
      map_add(arena, &index->by_name, each, each);
    else if (!star[1] || !map_add(arena, &index->by_ending, star + 1, each))
      PUSH(arena, index->remaining, each);
  }
}

bool references_include(struct arena *arena, struct reference_index *index, struct bytes list,
                        const char *name) {
  if (index->of != list.data) index_references(arena, index, list);
  if (map_get(&index->by_name, name)) return true;
  for (const char *ending = name; index->by_ending.entries && *ending; ending++) {
    const char *pattern = map_get(&index->by_ending, ending);
    if (pattern && pattern_matches(pattern, name)) return true;
  }
  EACH (pattern, index->remaining)
    if (pattern_matches(*pattern, name)) return true;
  return false;
}
