#pragma once

#include "runtime/core/cudart.h"

word rdclink_stand_in___cudaRegisterManagedVar(WORDS_8(word));
/* In place of __cudaInitModule, which a file calls before its first use of a managed variable. */
char managed_init_module(void **handle);
/* Call without the lock. */
void managed_fill_in(struct rdclink_link *link);
