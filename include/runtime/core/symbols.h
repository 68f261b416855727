#pragma once

#include "runtime/core/cudart.h"

/* The handle of a binary that has a late link or none. cudart never sees it. */
extern void *own_handle[1];

/* With a shared cudart, these names lead to the stand-ins. */
#pragma GCC visibility push(default)
word __cudaRegisterFunction(WORDS_10(word));
word __cudaRegisterVar(WORDS_8(word));
int cudaGetSymbolAddress(void **address, const void *host);
#pragma GCC visibility pop

word rdclink_stand_in___cudaRegisterFunction(WORDS_10(word));
word rdclink_stand_in___cudaRegisterVar(WORDS_8(word));
/* Whether this binary's calls of cudart come to its stand-ins. A static cudart takes them itself.
 */
bool stand_ins_work(void);
/* Notes that this binary is about to name a host address to cudart; 0 for one of its own. */
void symbols_note_use(word host);

void symbol_register(void **handle, const struct rdclink_host_symbol *symbol);
/* These find a variable in the current context, and leave no error behind. */
enum rdclink_lookup symbol_locate(const void *host, struct rdclink_location *location);
enum rdclink_lookup symbol_locate_by_name(void **handle, bool lasting, const char *name,
                                          size_t size, struct rdclink_location *location);
