/* Reads lines such as
 *   nvlink error   : Undefined reference to '_Z5scalei' in 'sm_90.a:3.o'
 * in which quotes hold symbols, and the names of temporary files. */
#include <stdlib.h>
#include <string.h>

#include "explain/explain.h"

struct telling {
  const struct scene *scene;
  struct context *context;
  struct map told, imports_by_name;
  import_list imports;
  bool duplicates_told, stopped_early;
};

/* Odd pieces were in quotes. */
static string_list split_quotes(struct arena *arena, const char *text) {
  return text_split(arena, text, '\'');
}

static const char *in_users_terms(const struct telling *telling, const char *text) {
  struct arena *arena = telling->context->arena;
  const string_list pieces = split_quotes(arena, text);
  for (size_t i = 1; i < pieces.count; i += 2) {
    const struct module *module = slice_module_named(telling->scene->selection, pieces.items[i]);
    pieces.items[i] =
        module ? module_describe(arena, module) : symbol_demangle(arena, pieces.items[i]);
  }
  return text_join(arena, pieces, "'");
}

static void tell_origins(const struct telling *telling, const char *text) {
  struct arena *arena = telling->context->arena;
  const string_list pieces = split_quotes(arena, text);
  for (size_t i = 1; i < pieces.count; i += 2) {
    const struct module *origin = NULL;
    FOR_EACH (module, telling->scene->selection->linked) {
      const symbol_list symbols = origin ? (symbol_list){0} : module_symbols(arena, *module);
      FOR_EACH (symbol, symbols)
        if (symbol->linkage != LINKAGE_UNDEFINED && text_equal(symbol->name, pieces.items[i]))
          origin = *module;
    }
    if (origin)
      diag_detail(telling->context, "%s is defined by %s", symbol_demangle(arena, pieces.items[i]),
                  module_describe(arena, origin));
  }
}

static void note_undefined(struct telling *telling, const char *text) {
  struct arena *arena = telling->context->arena;
  const string_list pieces = split_quotes(arena, text);
  struct module *user =
      pieces.count > 3 ? slice_module_named(telling->scene->selection, pieces.items[3]) : NULL;
  const char *name = pieces.items[1];
  /* nvlink names only the first user. */
  FOR_EACH (module, telling->scene->selection->linked) {
    const symbol_list symbols = module_symbols(arena, *module);
    bool uses = *module == user;
    FOR_EACH (symbol, symbols)
      uses |= symbol->linkage == LINKAGE_UNDEFINED && text_equal(symbol->name, name);
    if (uses) import_add(arena, &telling->imports, &telling->imports_by_name, name, *module);
  }
  import_add(arena, &telling->imports, &telling->imports_by_name, name, NULL);
}

static void tell_error(struct telling *telling, const struct slice *slice, const char *text) {
  struct context *context = telling->context;
  const char *plain = in_users_terms(telling, text), *sizes = strstr(text, "constant data (");
  if (text_starts(text, "Multiple definition") && !telling->duplicates_told)
    telling->stopped_early = telling->duplicates_told = explain_duplicates(telling->scene);
  if ((text_starts(text, "Multiple definition") && telling->duplicates_told) ||
      (text_starts(text, "merge_elf failed") && context->errors))
    return;
  if (sizes && strstr(text, "global")) {
    diag_error(context, "the constant bank is full: the image needs %llu bytes, and it has 65536",
               strtoull(sizes + strlen("constant data ("), NULL, 0));
    explain_constant_bank(telling->scene);
  } else if (strstr(text, "newer than toolkit") || strstr(text, "ABI version") ||
             strstr(text, "Unsupported .version")) {
    diag_error(context, "device code is newer than the toolkit: %s", plain);
    diag_detail(context, "%s is from CUDA %s", telling->scene->toolkit->nvlink,
                toolkit_release(context, telling->scene->toolkit));
    diag_hint(context, "link with the newest toolkit that compiled an input: name it with --nvcc");
  } else {
    diag_error(context, "nvlink for %s: %s", slice->name, plain);
    tell_origins(telling, text);
    if (strstr(text, "regcount"))
      diag_hint(context,
                "compile the callee with the caller's -maxrregcount, or relax the caller's limit");
  }
}

static void tell_line(struct telling *telling, const struct slice *slice, const char *line) {
  struct arena *arena = telling->context->arena;
  const char *colon = strstr(line, ": ");
  const char *label = colon ? text_copy(arena, line, (size_t)(colon - line)) : "";
  const bool is_error = strstr(label, "error") || strstr(label, "fatal"),
             is_warning = strstr(label, "warning");
  if (!colon || (!is_error && !is_warning)) {
    diag_detail(telling->context, "%s: %s", slice->name, in_users_terms(telling, line));
    return;
  }
  const char *text = colon + 2, *plain = in_users_terms(telling, text);
  if (text_starts(text, "Undefined reference to '")) {
    if (map_add(arena, &telling->told, split_quotes(arena, text).items[1], NULL))
      note_undefined(telling, text);
  } else if (!map_add(arena, &telling->told, plain, NULL)) {
    return;
  } else if (is_error || text_starts(text, "SM Arch")) {
    tell_error(telling, slice, text);
  } else {
    diag_warning(telling->context, "nvlink: %s", plain);
  }
}

void explain_slices(const struct scene *scene, slice_list slices) {
  struct context *context = scene->context;
  struct telling telling = {.scene = scene, .context = context};
  FOR_EACH (slice, slices) {
    const string_list lines = text_split(context->arena, slice->messages, '\n');
    const char *text = slice->messages;
    if (slice->failure &&
        (!strstr(slice->failure, "nvlink exited") ||
         !(strstr(text, "error") || strstr(text, "fatal"))) &&
        !strstr(text, "Undefined reference") && !strstr(text, "constant data"))
      diag_error(context, "%s, linking for %s", slice->failure, slice->name);
    FOR_EACH (line, lines)
      if (**line) tell_line(&telling, slice, *line);
    explain_undefined(scene, telling.imports, &slice->arch);
    telling.imports = (import_list){0};
    if (slice->failure && !context->errors)
      diag_error(context, "%s, linking for %s", slice->failure, slice->name);
  }
  /* nvlink stops at the first duplicate. */
  if (telling.stopped_early) explain_all_undefined(scene);
}
