#pragma once

#include "inputs/library.h"
#include "plan/graph.h"

/* What can be told of a binary without the symbols of its modules. */
struct lto_facts {
  string_list variables;
  struct map by_name;
  uint32_t pointers; /* rdclink_code_flag */
};

/* `library` is NULL for the binary that is being linked, for which `uses_pointers` is a guess. */
const struct lto_facts *lto_facts_find(struct arena *arena, const struct node *node,
                                       const struct library *library, module_list modules,
                                       bool uses_pointers);
/* Whether the two may share a variable, or call each other through a pointer. */
bool lto_facts_meet(const struct lto_facts *one, const struct lto_facts *other, bool is_dependency);
