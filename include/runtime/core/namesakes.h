#pragma once

#include "runtime/core/cudart.h"

/* Call it before the first module registers. */
void namesakes_find(void);
/* What this binary tells cudart in place of a variable's host address: mostly the same. */
word namesakes_key(word host);
void namesakes_forget(void);
