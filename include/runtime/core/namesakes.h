#pragma once

#include "runtime/core/cudart.h"

/* For a variable that this binary registers. Returns whether cudart should know it by its host
 * address, whether or not it now has a key. */
bool namesakes_note(word host, const char *name);
/* What this binary tells cudart in place of a variable's host address: mostly the same. */
word namesakes_key(word host);
void namesakes_forget(void);
