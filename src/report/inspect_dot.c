/* A node for each file. A solid edge carries the device symbols that one takes from another, and a
 * dashed edge is a dependency that carries none. */
#include <stdio.h>

#include "base/path.h"
#include "inputs/definitions.h"
#include "report/inspect.h"

static void print_escaped(struct arena *arena, const char *text) {
  for (const char *c = text_printable(arena, text); *c; c++) {
    if (*c == '&')
      fputs("&amp;", stdout);
    else
      printf(*c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
  }
}

static bool depends_on(const struct subject *user, const struct subject *other) {
  if (user->library)
    EACH (need, user->library->needs)
      if (*need == other->library) return true;
  return false;
}

static void print_edges(struct arena *arena, subject_list subjects, const struct map *defined,
                        size_t user) {
  enum { MOST_LABELS = 12 };
  const import_list imports = imports_missing(arena, subjects.items[user].modules, &defined[user]);
  for (size_t other = 0; other < subjects.count; other++) {
    string_list names = {0};
    EACH (import, imports)
      if (map_get(&defined[other], (*import)->name)) PUSH(arena, names, (*import)->name);
    if (!names.count && depends_on(&subjects.items[user], &subjects.items[other]))
      printf("  n%zu -> n%zu [style=dashed];\n", user, other);
    if (!names.count) continue;
    printf("  n%zu -> n%zu [label=\"", user, other);
    for (size_t i = 0; i < names.count && i < MOST_LABELS; i++) {
      print_escaped(arena, symbol_demangle(arena, names.items[i]));
      fputs("\\l", stdout);
    }
    if (names.count > MOST_LABELS) printf("and %zu more\\l", names.count - MOST_LABELS);
    puts("\"];");
  }
}

void inspect_dot(struct arena *arena, const struct survey *survey) {
  const subject_list subjects = survey->subjects;
  struct map *defined = arena_alloc(arena, subjects.count * sizeof *defined);
  puts("digraph rdclink {\n  node [shape=box];");
  for (size_t i = 0; i < subjects.count; i++) {
    defined[i] = definitions_index(arena, subjects.items[i].modules);
    printf("  n%zu [label=\"", i);
    print_escaped(arena, path_name(subjects.items[i].path));
    puts("\"];");
  }
  for (size_t i = 0; i < subjects.count; i++) print_edges(arena, subjects, defined, i);
  puts("}");
}
