/* -arch, -code and -gencode. Only real architectures are linked: for a virtual one the driver
 * links the modules' own PTX. */
#include <string.h>

#include "host/nvcc_line.h"

bool nvcc_archs_given(const struct device_options *options) {
  return options->arch || options->gencodes.count || options->codes.count;
}

bool nvcc_arch_is_keyword(const struct device_options *options) {
  return options->arch && text_among(options->arch, "all all-major native");
}

static problem add_code(struct arena *arena, const char *code, char family, bool lto,
                        arch_list *archs) {
  enum code_kind kind;
  struct arch arch;
  if (!arch_parse(code, &kind, &arch)) return text_format(arena, "unknown architecture %s", code);
  if (!arch.suffix) arch.suffix = family;
  if (kind == CODE_SASS || (kind == CODE_LTO && lto)) arch_list_add(arena, archs, arch);
  return NULL;
}

/* Of "arch=compute_80,code=[sm_80,compute_80]", with any brackets and quotes. */
static string_list specification_fields(struct arena *arena, const char *text) {
  char *bare = text_copy(arena, text, strlen(text)), *end = bare;
  for (const char *c = text; *c; c++)
    if (!strchr("[]\"'\\ ", *c)) *end++ = *c;
  *end = '\0';
  return text_split(arena, bare, ',');
}

static problem add_specification(struct arena *arena, const char *text, bool lto,
                                 arch_list *archs) {
  struct arch source = {0};
  string_list codes = {0};
  EACH (field, specification_fields(arena, text)) {
    const char *arch = text_after(*field, "arch="), *code = text_after(*field, "code=");
    enum code_kind kind;
    if (arch && !arch_parse(arch, &kind, &source))
      return text_format(arena, "unknown architecture %s", arch);
    if (!arch) PUSH(arena, codes, code ? code : *field);
  }
  if (!source.number || !codes.count)
    return text_format(arena, "%s needs both an architecture and a code", text);
  problem failure = NULL;
  EACH (code, codes)
    if (!failure) failure = add_code(arena, *code, source.suffix, lto, archs);
  return failure;
}

problem nvcc_real_archs(struct arena *arena, const struct device_options *options,
                        arch_list *archs) {
  problem failure = NULL;
  EACH (gencode, options->gencodes)
    if (!failure) failure = add_specification(arena, *gencode, options->lto, archs);
  if (failure || nvcc_arch_is_keyword(options)) return failure;
  if (!options->arch) return options->codes.count ? "-code needs -arch" : NULL;
  if (!options->codes.count) return add_code(arena, options->arch, 0, options->lto, archs);
  const char *both =
      text_format(arena, "arch=%s,code=%s", options->arch, text_join(arena, options->codes, ","));
  return add_specification(arena, both, options->lto, archs);
}

arch_list nvcc_virtual_archs(struct arena *arena, const struct device_options *options) {
  string_list names = {0};
  if (options->arch) PUSH(arena, names, options->arch);
  EACH (gencode, options->gencodes)
    EACH (field, specification_fields(arena, *gencode))
      if (text_starts(*field, "arch=")) PUSH(arena, names, text_after(*field, "arch="));
  arch_list archs = {0};
  EACH (name, names) {
    enum code_kind kind;
    struct arch arch;
    if (arch_parse(*name, &kind, &arch)) arch_list_add(arena, &archs, arch);
  }
  return archs;
}

string_list nvcc_arch_words(struct arena *arena, const struct device_options *options) {
  string_list words = {0};
  if (options->arch) LIST_ADD(arena, words, "-arch", options->arch);
  EACH (code, options->codes) LIST_ADD(arena, words, "-code", *code);
  EACH (gencode, options->gencodes) LIST_ADD(arena, words, "-gencode", *gencode);
  return words;
}
