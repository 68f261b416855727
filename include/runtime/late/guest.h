#pragma once

#include <stddef.h>

/* Call it in a constructor: only there is it safe to look at the other binaries. */
void guests_prepare(void);
/* With --jit, rdclink exports this as rdclink_load_module. Returns a CUresult. */
int rdclink_load_guest(const void *code, size_t size, void **module);
