#pragma once

#include "abi/state.h"
#include "plan/array.h"

/* A symbol in a link from before a successor: that of a binary, or else an earlier successor. */
struct elder_symbol {
  const char *name;                         /* as its binary knows it */
  const char *name_in_elder, *name_in_heir; /* either may be an alias */
  struct rdclink_state *member;
  struct rdclink_late *successor;
};
typedef ARRAY(struct elder_symbol) elder_symbols;

/* These copies, and those of the same symbols in each earlier successor that stays. The caller
 * releases them. */
elder_symbols elders_with(const struct rdclink_succession *succession,
                          const struct rdclink_binding *copies, size_t count);
/* In the current context. */
enum rdclink_lookup elder_locate(const struct elder_symbol *symbol, size_t size,
                                 struct rdclink_location *location);

/* Where old code reads a constant. */
struct claim {
  struct elder_symbol symbol;
  size_t offset, size;
};
typedef ARRAY(struct claim) claim_array;
/* For the current GPU. False if the code of a link cannot be read. */
bool elders_find_claims(const struct rdclink_succession *succession, claim_array *claims);
/* Unloads the earlier successors that nothing can lead into. */
void elders_retire(const struct rdclink_succession *succession);
