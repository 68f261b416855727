#pragma once

#include "abi/state.h"

/* Sorts them as alias_find needs them. */
void aliases_sort(struct rdclink_alias *aliases, size_t count);
/* That of the name with this key in a binary, or NULL. */
struct rdclink_alias *alias_find(const struct rdclink_succession *succession,
                                 const struct rdclink_state *binary, uint64_t key);

/* What the successor calls a binary's symbol. Without a succession, that is its name. */
const char *alias_or_name(const struct rdclink_succession *succession,
                          const struct rdclink_state *binary, const char *name);
/* The same in any late link. */
const char *alias_in_late(const struct rdclink_late *late, const struct rdclink_state *binary,
                          const char *name);
