/* -dlto would take the machine code out of an object. One more -gencode for each virtual
 * architecture adds LTO IR and leaves the rest, so the object still links without LTO. */
#include "host/nvcc_compile.h"

#include <string.h>

#include "toolkit/toolkit.h"

bool nvcc_makes_rdc(const struct device_options *options) {
  return options->relocatable_code || list_has(options->unsupported, "-dc") ||
         list_has(options->unsupported, "--device-c");
}

static bool writes_objects(const struct device_options *options) {
  EACH (phase, options->unsupported)
    if (!text_among(*phase, "-c --compile -dc --device-c")) return false;
  return options->output_kind == OUTPUT_OBJECT;
}

/* The IR does not record what ptxas was given, so LTO would compile the module without it. */
static bool instructs_ptxas(struct arena *arena, const struct device_options *options) {
  static const char harmless[] =
      "-v --verbose -O3 -w --disable-warnings -Werror --warning-as-error -warn-spills "
      "--warn-on-spills -warn-lmem-usage --warn-on-local-memory-usage -warn-double-usage "
      "--warn-on-double-precision-use -suppress-stack-size-warning --suppress-stack-size-warning";
  const string_list flags = options->lto_flags;
  for (size_t i = 1; i < flags.count; i++)
    if (text_equal(flags.items[i - 1], "-Xptxas"))
      EACH (word, text_split(arena, flags.items[i], ' '))
        if (!text_among(*word, harmless)) return true;
  return false;
}

static bool asks_for_ir(struct arena *arena, const struct device_options *options) {
  return options->lto || strstr(text_join(arena, nvcc_arch_words(arena, options), " "), "lto_");
}

string_list nvcc_lto_flags(struct context *context, const char *nvcc,
                           const struct device_options *options) {
  struct arena *arena = context->arena;
  string_list flags = {0};
  if (!nvcc_makes_rdc(options) || !writes_objects(options)) return flags;
  if (options->debug || asks_for_ir(arena, options) || instructs_ptxas(arena, options))
    return flags;
  arch_list archs = nvcc_virtual_archs(arena, options);
  const bool is_default = !nvcc_archs_given(options);
  if (is_default || nvcc_arch_is_keyword(options))
    EACH (arch, toolkit_archs(context, nvcc, options->arch)) {
      arch_list_add(arena, &archs, *arch);
      /* Any -gencode takes the place of the default. */
      if (is_default)
        PUSH(arena, flags, text_format(arena, "-arch=%s", arch_text(arena, CODE_SASS, *arch)));
    }
  EACH (arch, archs)
    PUSH(arena, flags,
         text_format(arena, "-gencode=arch=%s,code=%s", arch_text(arena, CODE_PTX, *arch),
                     arch_text(arena, CODE_LTO, *arch)));
  return flags;
}
