#include "lto/tool_flags.h"

#include <string.h>

#include "nvlink/user_options.h"

/* These change only what the last link does or says. */
static const char harmless[] =
    "-use-host-info --use-host-info -ignore-host-info --ignore-host-info -v --verbose "
    "-w --disable-warnings -Werror --warning-as-error -disable-infos --disable-infos "
    "-suppress-stack-size-warning --suppress-stack-size-warning -extrawarn --extra-warnings "
    "-suppress-arch-warning --suppress-arch-warning -report-arch --report-arch "
    "-dump-callgraph --dump-callgraph -dump-callgraph-no-demangle --dump-callgraph-no-demangle";

struct recorded {
  const char *registers; /* NULL for no limit */
  const char *others;
  bool has_lines;
};

static bool read_recorded(struct arena *arena, const struct fatbin_entry *entry,
                          struct recorded *recorded) {
  const char *text = fatbin_entry_options(arena, entry);
  if (!text) return false;
  const string_list words = text_split(arena, text, ' ');
  string_list others = {0};
  *recorded = (struct recorded){0};
  for (size_t i = 0; i < words.count; i++) {
    if (text_equal(words.items[i], "-maxreg") && i + 1 < words.count)
      recorded->registers = words.items[++i];
    else if (text_equal(words.items[i], "-generate-line-info"))
      recorded->has_lines = true;
    else if (*words.items[i])
      PUSH(arena, others, words.items[i]);
  }
  recorded->others = text_join(arena, others, " ");
  return !recorded->registers ||
         (*recorded->registers && !recorded->registers[strspn(recorded->registers, "0123456789")]);
}

/* IR records how it was compiled. nvlink applies a limit on registers to all modules if any has
 * one, and refuses most other differences. */
static problem agree(struct arena *arena, const struct nvlink_job *link,
                     const struct lto_program *program, struct recorded *all) {
  EACH (module, program->modules) {
    struct recorded own;
    if (!read_recorded(arena, nvlink_job_code(link, module->module), &own) ||
        (all->others && !text_equal(all->others, own.others)) ||
        (all->registers && own.registers && !text_equal(all->registers, own.registers)))
      return text_format(arena, "%s was compiled with other options",
                         module_describe(arena, module->module));
    all->others = own.others;
    all->has_lines |= own.has_lines;
    if (own.registers) all->registers = own.registers;
  }
  return NULL;
}

static void add_words(struct arena *arena, string_list *list, const char *text) {
  EACH (word, text_split(arena, text, ' '))
    if (**word) PUSH(arena, *list, *word);
}

/* -split-compile is left out, since the parts already use the cores. */
problem lto_flags_find(struct arena *arena, const struct nvlink_job *link,
                       const struct lto_program *program, struct lto_flags *flags) {
  const struct device_options *options = link->settings->options;
  EACH (word, options->nvlink_flags) {
    if (!text_among(*word, harmless)) return text_format(arena, "nvlink is given %s", *word);
    flags->warnings_are_errors |= text_among(*word, "-Werror --warning-as-error");
    if (text_among(*word, "-w --disable-warnings -Werror --warning-as-error"))
      PUSH(arena, flags->assemble, *word);
  }
  struct recorded all = {0};
  problem failure = agree(arena, link, program, &all);
  if (failure) return failure;
  const string_list words = user_options_anchor(arena, options->lto_flags);
  for (size_t i = 0; i < words.count; i++) {
    const char *registers = text_after(words.items[i], "-maxrregcount=");
    if (registers) all.registers = registers;
    if (text_equal(words.items[i], "-Xptxas") && i + 1 < words.count)
      add_words(arena, &flags->assemble, words.items[++i]);
  }
  if (all.registers) {
    const char *limit = text_format(arena, "-maxrregcount=%s", all.registers);
    PUSH(arena, flags->optimize, limit);
    PUSH(arena, flags->assemble, limit);
  }
  if (all.has_lines) PUSH(arena, flags->assemble, "-lineinfo");
  return NULL;
}
