/* Reads lines such as
 *   nvlink error   : Undefined reference to '_Z5scalei' in 'sm_90.a:3.o'
 * in which quotes hold symbols, and the names of temporary files. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "explain/explain.h"

struct translation {
  const struct evidence *evidence;
  struct context *context;
  const struct nvlink_job *job; /* whose messages these are */
  struct map reported, imports_by_name;
  import_list imports;
  bool duplicates_reported, stopped_early;
};

/* Odd pieces were in quotes. The apostrophe of "doesn't" opens none. */
static string_list split_quotes(struct arena *arena, const char *text) {
  string_list pieces = {0};
  const char *start = text;
  for (const char *at = text; *at; at++) {
    if (*at != '\'' || (pieces.count % 2 == 0 && at > text && isalpha((uint8_t)at[-1]))) continue;
    PUSH(arena, pieces, text_copy(arena, start, (size_t)(at - start)));
    start = at + 1;
  }
  PUSH(arena, pieces, start);
  return pieces;
}

static const char *in_users_terms(const struct translation *translation, const char *text) {
  struct arena *arena = translation->context->arena;
  const string_list pieces = split_quotes(arena, text);
  for (size_t i = 1; i < pieces.count; i += 2) {
    const struct module *module = nvlink_job_module_named(translation->job, pieces.items[i]);
    pieces.items[i] =
        module ? module_describe(arena, module) : symbol_demangle(arena, pieces.items[i]);
  }
  return text_join(arena, pieces, "'");
}

static void report_origins(const struct translation *translation, const char *text) {
  struct arena *arena = translation->context->arena;
  const string_list pieces = split_quotes(arena, text);
  for (size_t i = 1; i < pieces.count; i += 2) {
    EACH (module, translation->evidence->linked) {
      const struct device_symbol *symbol = symbols_find(module_symbols(*module), pieces.items[i]);
      if (!symbol || symbol->linkage == LINKAGE_UNDEFINED) continue;
      diag_detail(translation->context, "%s is defined by %s", symbol_demangle(arena, symbol->name),
                  module_describe(arena, *module));
      break;
    }
  }
}

static void note_undefined(struct translation *translation, const char *text) {
  struct arena *arena = translation->context->arena;
  const string_list pieces = split_quotes(arena, text);
  const struct module *user =
      pieces.count > 3 ? nvlink_job_module_named(translation->job, pieces.items[3]) : NULL;
  const char *name = pieces.items[1];
  /* nvlink names only the first user. */
  EACH (module, translation->evidence->linked) {
    const struct device_symbol *symbol = symbols_find(module_symbols(*module), name);
    if (*module == user || (symbol && symbol->linkage == LINKAGE_UNDEFINED))
      import_add(arena, &translation->imports, &translation->imports_by_name, name, *module);
  }
  import_add(arena, &translation->imports, &translation->imports_by_name, name, NULL);
}

static void report_sizes(const struct translation *translation, const char *name) {
  struct context *context = translation->context;
  struct map sizes = {0};
  diag_error(context, "the device variable %s has two sizes",
             symbol_demangle(context->arena, name));
  EACH (module, translation->evidence->linked)
    EACH (symbol, module_symbols(*module)) {
      if (!symbol->size || !text_equal(symbol->name, name)) continue;
      const char *size = text_format(context->arena, "%ju bytes", (uintmax_t)symbol->size);
      if (map_add(context->arena, &sizes, size, NULL))
        diag_detail(context, "%s in %s", size, module_describe(context->arena, *module));
    }
  diag_hint(context, "declare it in one header, and compile its users with the same macros");
}

static void report_error(struct translation *translation, const char *text) {
  const struct nvlink_job *job = translation->job;
  struct context *context = translation->context;
  const char *plain = in_users_terms(translation, text), *sizes = strstr(text, "constant data (");
  if (text_starts(text, "Multiple definition") && !translation->duplicates_reported)
    translation->stopped_early = translation->duplicates_reported =
        explain_duplicates(translation->evidence);
  if ((text_starts(text, "Multiple definition") && translation->duplicates_reported) ||
      (text_starts(text, "merge_elf failed") && context->errors))
    return;
  if (sizes && strstr(text, "global")) {
    diag_error(context, "the constant bank is full: the image needs %llu bytes, and it has 65536",
               strtoull(sizes + strlen("constant data ("), NULL, 0));
    explain_constant_bank(translation->evidence);
  } else if (text_starts(text, "Size doesn't match for '")) {
    report_sizes(translation, split_quotes(context->arena, text).items[1]);
  } else if (strstr(text, "newer than toolkit") || strstr(text, "ABI version") ||
             strstr(text, "Unsupported .version")) {
    diag_error(context, "device code is newer than the toolkit: %s", plain);
    diag_detail(context, "%s is from CUDA %s", job->settings->toolkit->nvlink,
                toolkit_release(context, job->settings->toolkit));
    diag_hint(context, "link with the newest toolkit that compiled an input: name it with --nvcc");
  } else {
    diag_error(context, "nvlink for %s: %s", job->name, plain);
    report_origins(translation, text);
    if (strstr(text, "regcount"))
      diag_hint(context,
                "compile the callee with the caller's -maxrregcount, or relax the caller's limit");
  }
}

static void report_line(struct translation *translation, const char *line) {
  struct arena *arena = translation->context->arena;
  const char *colon = strstr(line, ": ");
  const char *label = colon ? text_copy(arena, line, (size_t)(colon - line)) : "";
  const bool is_error = strstr(label, "error") || strstr(label, "fatal"),
             is_warning = strstr(label, "warning");
  if (!colon || (!is_error && !is_warning)) {
    diag_detail(translation->context, "%s: %s", translation->job->name,
                in_users_terms(translation, line));
    return;
  }
  const char *text = colon + 2, *plain = in_users_terms(translation, text);
  if (text_starts(text, "Undefined reference to '")) {
    if (map_add(arena, &translation->reported, split_quotes(arena, text).items[1], NULL))
      note_undefined(translation, text);
  } else if (!map_add(arena, &translation->reported, plain, NULL)) {
    return;
  } else if (is_error) {
    report_error(translation, text);
  } else {
    diag_warning(translation->context, "nvlink: %s", plain);
    if (text_starts(text, "Stack size"))
      diag_hint(translation->context, "it recurses or calls through a pointer. If it needs over 1 "
                                      "KiB, raise cudaLimitStackSize with cudaDeviceSetLimit");
  }
}

void explain_jobs(const struct evidence *evidence, nvlink_job_list jobs) {
  struct context *context = evidence->context;
  struct translation translation = {.evidence = evidence, .context = context};
  EACH (job, jobs) {
    translation.job = job;
    const string_list lines = text_split(context->arena, job->messages, '\n');
    const char *text = job->messages;
    if (job->failure &&
        (!strstr(job->failure, "nvlink exited") ||
         !(strstr(text, "error") || strstr(text, "fatal"))) &&
        !strstr(text, "Undefined reference") && !strstr(text, "constant data"))
      diag_error(context, "%s, linking for %s", job->failure, job->name);
    EACH (line, lines)
      if (**line) report_line(&translation, *line);
    explain_undefined(evidence, translation.imports, &job->arch);
    translation.imports = (import_list){0};
    if (job->failure && !context->errors)
      diag_error(context, "%s, linking for %s", job->failure, job->name);
  }
  /* nvlink stops at the first duplicate. */
  if (translation.stopped_early) explain_all_undefined(evidence);
}
