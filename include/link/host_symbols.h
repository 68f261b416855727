/* The loader would give two libraries one host address for a kernel that both define, and one would
 * then run the other's code. */
#pragma once

#include "format/elf_writer.h"
#include "link/link.h"

/* Adds references to a library's object, which make the host linker bind the definitions inside it.
 * A plugin hides them, and a separate library those from headers. Others stay exported. */
void host_symbols_bind(const struct link *link, struct object *object);
