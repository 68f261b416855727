/* LTO IR records the options that it was compiled with. nvlink refuses to join -ftz=1 with -ftz=0,
 * and applies one module's limit on registers to all. So the modules with the most common options
 * are optimized, and the others are linked from the machine code or PTX beside their IR. */
#include "link/optional_lto.h"

#include <stdio.h>
#include <string.h>

/* Those that can change a result or a launch. NULL for a module without IR. */
static const char *options_of(struct arena *arena, const struct module *module) {
  EACH (entry, module->fatbin.entries) {
    if (entry->kind != CODE_LTO) continue;
    const char *text = fatbin_entry_options(arena, entry);
    string_list words = text_split(arena, text ? text : "damaged", ' ');
    KEEP(word, words, **word && !text_equal(*word, "-generate-line-info"));
    return text_join(arena, words, " ");
  }
  return NULL;
}

static bool has_only_ir(const struct module *module) {
  return module_flags(module) & RDCLINK_MODULE_LTO_ONLY;
}

/* A module that has nothing but IR cannot give way. */
static const char *common_options(struct arena *arena, module_list modules) {
  struct map counts = {0};
  const char *common = "";
  size_t most = 0;
  EACH (module, modules) {
    const char *options = options_of(arena, *module);
    if (!options) continue;
    if (has_only_ir(*module)) return options;
    if (!map_get(&counts, options)) map_add(arena, &counts, options, NEW(arena, size_t));
    size_t *count = (size_t *)map_get(&counts, options);
    if (++*count <= most) continue;
    most = *count;
    common = options;
  }
  return common;
}

static bool disagrees(struct arena *arena, const struct module *module, const char *common) {
  const char *options = options_of(arena, module);
  return options && !text_equal(options, common) && !has_only_ir(module);
}

static const struct module *without_ir(struct arena *arena, const struct module *module) {
  /* Copies share what is read from the code, and the whole code must decide that. */
  module_code(module);
  struct module *copy = module_copy(arena, module);
  copy->fatbin.entries = (__typeof__(copy->fatbin.entries)){0};
  EACH (entry, module->fatbin.entries)
    if (entry->kind != CODE_LTO) PUSH(arena, copy->fatbin.entries, *entry);
  return copy;
}

module_list optional_lto_modules(const struct link *link) {
  struct arena *arena = link->context->arena;
  const module_list linked = link->selection->linked;
  if (!link->request->tries_lto || !link->selection->lto) return linked;
  const char *common = common_options(arena, linked);
  module_list modules = {0};
  EACH (module, linked)
    PUSH(arena, modules, disagrees(arena, *module, common) ? without_ir(arena, *module) : *module);
  return modules;
}

void optional_lto_hush(const struct link *link, nvlink_job_list jobs) {
  struct arena *arena = link->context->arena;
  if (!link->request->tries_lto) return;
  EACH (job, jobs) {
    string_list lines = text_split(arena, job->messages, '\n');
    KEEP(line, lines,
         !strstr(*line, "so doing partial LTO") && !strstr(*line, "Info: no reference to"));
    job->messages = text_join(arena, lines, "\n");
  }
}

static const char *reason_against(struct arena *arena, const struct module *module,
                                  const char *common) {
  if (disagrees(arena, module, common))
    return text_format(arena, "it was compiled with other options (%s) than the rest (%s)",
                       options_of(arena, module), common);
  if (fatbin_has(&module->fatbin, CODE_LTO)) return NULL;
  EACH (entry, module->fatbin.entries)
    if (fatbin_entry_is_debug(entry)) return "it was compiled with -G";
  return "it has no LTO IR: it was compiled by clang, with options for ptxas, or without --lto";
}

void optional_lto_report(const struct link *link) {
  struct arena *arena = link->context->arena;
  const struct request *request = link->request;
  if (request->lto_failure)
    fprintf(stderr, "rdclink: no device LTO: that link failed (%s); -dlto shows its messages\n",
            text_printable(arena, request->lto_failure));
  if (!request->tries_lto || !link->image) return;
  const char *common = common_options(arena, link->selection->linked);
  EACH (module, link->selection->linked) {
    const char *reason = reason_against(arena, *module, common);
    if (reason)
      fprintf(stderr, "rdclink: no device LTO for %s: %s\n",
              text_printable(arena, module_describe(arena, *module)),
              text_printable(arena, reason));
  }
}
