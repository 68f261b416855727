#include <stdio.h>
#include <string.h>

#include "report/inspect.h"

static bool is_called(struct arena *arena, const char *symbol, const char *name) {
  const char *brief = symbol_short_name(arena, symbol);
  const char *plain = text_copy(arena, brief, strcspn(brief, "<"));
  return text_equal(symbol, name) || text_equal(symbol_demangle(arena, symbol), name) ||
         text_equal(brief, name) || text_equal(plain, name) ||
         text_ends(plain, text_format(arena, "::%s", name));
}

static const struct device_symbol *find(symbol_list symbols, const char *name) {
  FOR_EACH (symbol, symbols)
    if (text_equal(symbol->name, name)) return symbol;
  return NULL;
}

static void say(struct arena *arena, const char *verb, const char *who) {
  printf("  %s %s\n", verb, text_printable(arena, who));
}

static void trace(struct arena *arena, const struct survey *survey, const char *name) {
  printf("%s\n", text_printable(arena, symbol_demangle(arena, name)));
  if (!text_equal(name, symbol_demangle(arena, name))) say(arena, "mangled as", name);
  bool defined = false;
  FOR_EACH (subject, survey->subjects) {
    FOR_EACH (module, subject->modules) {
      const struct device_symbol *symbol = find(module_symbols(*module), name);
      const char *origin = module_describe(arena, *module);
      if (symbol && symbol->linkage == LINKAGE_UNDEFINED) say(arena, "used by", origin);
      if (!symbol || symbol->linkage == LINKAGE_UNDEFINED) continue;
      defined = true;
      say(arena, "defined by",
          text_format(arena, "%s, as a %s, for %s", origin, symbol_kind_name(symbol->kind),
                      fatbin_describe(arena, &(*module)->fatbin)));
    }
    FOR_EACH (fatbin, subject->linked_code) {
      const struct device_symbol *symbol = find(fatbin_symbols(arena, fatbin), name);
      if (!symbol || symbol->linkage == LINKAGE_UNDEFINED) continue;
      defined = true;
      say(arena, "linked into", subject->path);
    }
    const struct table *image = subject_image(subject);
    if (image && list_has(image->dropped, name))
      say(arena, "dropped, as unused, from the image of", subject->path);
  }
  if (!defined) say(arena, "defined by", "none of these files");
}

static void add_matches(struct arena *arena, symbol_list symbols, const char *name,
                        string_list *matches) {
  struct arena brief = {0};
  FOR_EACH (symbol, symbols)
    if (is_called(&brief, symbol->name, name)) list_add_once(arena, matches, symbol->name);
  arena_free(&brief);
}

bool why_print(struct context *context, const struct survey *survey, const char *name) {
  struct arena *arena = context->arena;
  string_list matches = {0};
  FOR_EACH (subject, survey->subjects) {
    FOR_EACH (module, subject->modules) add_matches(arena, module_symbols(*module), name, &matches);
    FOR_EACH (fatbin, subject->linked_code)
      add_matches(arena, fatbin_symbols(arena, fatbin), name, &matches);
  }
  FOR_EACH (match, matches) trace(arena, survey, *match);
  return matches.count;
}
