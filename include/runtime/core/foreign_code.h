#pragma once

#include "runtime/core/own.h"

/* The code of one of this binary's modules as it is now; NULL if there is none. */
const void *foreign_code_fatbin(uint32_t index);
/* Records what a library without a table has now. Returns whether that is news. */
bool foreign_code_note(uint32_t index, const void *fatbin);
/* Looks for the foreign modules that have not arrived. Returns whether there is news. */
bool foreign_code_complete(void);
void foreign_code_forget(void);
