#include "format/arch.h"

#include <stdlib.h>
#include <string.h>

static const char *kind_prefix(enum code_kind kind) {
  if (kind == CODE_SASS) return "sm_";
  return kind == CODE_PTX ? "compute_" : "lto_";
}

bool arch_parse(const char *text, enum code_kind *kind, struct arch *arch) {
  static const enum code_kind kinds[] = {CODE_SASS, CODE_PTX, CODE_LTO};
  for (size_t i = 0; i < COUNT_OF(kinds); i++) {
    const char *number = text_after(text, kind_prefix(kinds[i]));
    if (!number) continue;
    const size_t digits = strspn(number, "0123456789");
    if (digits < 2 || digits > 4 || (number[digits] && !text_among(number + digits, "a f")))
      return false;
    *kind = kinds[i];
    *arch = (struct arch){(uint32_t)strtoul(number, NULL, 10), number[digits]};
    return true;
  }
  return false;
}

const char *arch_text(struct arena *arena, enum code_kind kind, struct arch arch) {
  return text_format(arena, "%s%u%.1s", kind_prefix(kind), arch.number, &arch.suffix);
}

bool arch_equal(struct arch a, struct arch b) {
  return a.number == b.number && a.suffix == b.suffix;
}

static int compare_archs(const void *left, const void *right) {
  const struct arch *a = left, *b = right;
  if (a->number != b->number) return a->number < b->number ? -1 : 1;
  return a->suffix - b->suffix;
}

bool arch_list_has(arch_list list, struct arch arch) {
  EACH (known, list)
    if (arch_equal(*known, arch)) return true;
  return false;
}

void arch_list_add(struct arena *arena, arch_list *list, struct arch arch) {
  if (arch_list_has(*list, arch)) return;
  PUSH(arena, *list, arch);
  SORT(*list, compare_archs);
}

/* Machine code for these embedded GPUs is compatible with no other's. */
static bool stands_alone(uint32_t number) {
  return number == 53 || number == 62 || number == 72 || number == 87 || number == 88 ||
         number == 101;
}

bool arch_serves(enum code_kind kind, struct arch code, struct arch target) {
  if (code.number > target.number) return false;
  if (code.suffix == 'a')
    return code.number == target.number && (kind == CODE_SASS || target.suffix == 'a');
  if (code.number == target.number || (kind != CODE_SASS && !code.suffix)) return true;
  return code.number / 10 == target.number / 10 && !stands_alone(code.number) &&
         !stands_alone(target.number);
}
