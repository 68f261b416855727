#pragma once

#include "runtime/core/cudart.h"

/* For each kernel that this binary registers. */
void kernel_copies_note(word host, const char *name);
/* This binary's host address for the kernel that has this one; the same if it has none. */
word kernel_copies_own(word host);
void kernel_copies_forget(void);
