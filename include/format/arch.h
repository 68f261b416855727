/* GPU architectures, and which code runs on which. */
#pragma once

#include "base/text.h"

enum code_kind { CODE_PTX = 1, CODE_SASS = 2, CODE_LTO = 8 }; /* as in a fatbin */

struct arch {
  uint32_t number; /* 90 for sm_90 */
  char suffix;     /* 'a' for that GPU alone, 'f' for its family, or 0 */
};
typedef ARRAY(struct arch) arch_list;

/* Reads "sm_90a", "compute_80" or "lto_90". */
bool arch_parse(const char *text, enum code_kind *kind, struct arch *arch);
const char *arch_text(struct arena *arena, enum code_kind kind, struct arch arch);
bool arch_equal(struct arch a, struct arch b);
bool arch_list_has(arch_list list, struct arch arch);
/* Keeps the list sorted, without repeats. */
void arch_list_add(struct arena *arena, arch_list *list, struct arch arch);
/* Whether nvlink can use code of this kind and architecture in a link for `target`. */
bool arch_serves(enum code_kind kind, struct arch code, struct arch target);
