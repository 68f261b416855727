#include <stdio.h>
#include <string.h>

#include "report/inspect.h"

struct source {
  const struct subject *subject;
  symbol_list linked; /* the symbols of its linked code */
};
typedef ARRAY(struct source) source_list;

static bool is_called(struct arena *arena, const char *symbol, const char *name) {
  const char *brief = symbol_short_name(arena, symbol);
  const char *plain = text_copy(arena, brief, strcspn(brief, "<"));
  return text_equal(symbol, name) || text_equal(symbol_demangle(arena, symbol), name) ||
         text_equal(brief, name) || text_equal(plain, name) ||
         text_ends(plain, text_format(arena, "::%s", name));
}

static void say(struct arena *arena, const char *verb, const char *who) {
  printf("  %s %s\n", verb, text_printable(arena, who));
}

static void trace(struct arena *arena, source_list sources, const char *name) {
  printf("%s\n", text_printable(arena, symbol_demangle(arena, name)));
  if (!text_equal(name, symbol_demangle(arena, name))) say(arena, "mangled as", name);
  bool defined = false;
  EACH (source, sources) {
    const struct subject *subject = source->subject;
    EACH (module, subject->modules) {
      const struct device_symbol *symbol = symbols_find(module_symbols(*module), name);
      const char *origin = module_describe(arena, *module);
      if (symbol && symbol->linkage == LINKAGE_UNDEFINED) say(arena, "used by", origin);
      if (!symbol || symbol->linkage == LINKAGE_UNDEFINED) continue;
      defined = true;
      say(arena, "defined by",
          text_format(arena, "%s, as a %s, for %s", origin, symbol_kind_name(symbol->kind),
                      fatbin_describe(arena, &(*module)->fatbin)));
    }
    if (symbols_find(source->linked, name)) {
      defined = true;
      say(arena, "linked into", subject->path);
    }
    const struct table *image = subject_image(subject);
    if (image && list_has(image->dropped, name))
      say(arena, "dropped, as unused, from the image of", subject->path);
  }
  if (!defined) say(arena, "defined by", "none of these files");
}

/* Returns whether one of them is a definition. */
static bool add_matches(struct arena *arena, symbol_list symbols, const char *name,
                        string_list *matches) {
  struct arena brief = {0};
  bool defined = false;
  EACH (symbol, symbols) {
    if (!is_called(&brief, symbol->name, name)) continue;
    list_add_once(arena, matches, symbol->name);
    defined |= symbol->linkage != LINKAGE_UNDEFINED;
  }
  arena_free(&brief);
  return defined;
}

static struct source read_source(struct arena *arena, const struct subject *subject) {
  struct source source = {.subject = subject};
  EACH (fatbin, subject->linked_code)
    EACH (symbol, fatbin_symbols(arena, fatbin))
      if (symbol->linkage != LINKAGE_UNDEFINED) PUSH(arena, source.linked, *symbol);
  return source;
}

/* Dependencies without RDC, such as PyTorch's, take long to unpack. They are the last resort. */
bool why_print(struct context *context, const struct survey *survey, const char *name) {
  struct arena *arena = context->arena;
  string_list matches = {0};
  source_list sources = {0};
  bool defined = false;
  for (int unrelated = 0; unrelated < 2 && !defined; unrelated++)
    EACH (subject, survey->subjects) {
      if (unrelated == (subject->named || library_involves_rdc(subject->library))) continue;
      const struct source source = read_source(arena, subject);
      PUSH(arena, sources, source);
      EACH (module, subject->modules)
        defined |= add_matches(arena, module_symbols(*module), name, &matches);
      defined |= add_matches(arena, source.linked, name, &matches);
    }
  EACH (match, matches) trace(arena, sources, *match);
  return matches.count;
}
