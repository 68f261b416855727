/* The loader would give two private images one host address for a kernel or variable that both
 * define, and one would then run the other's code. */
#pragma once

#include "format/elf_writer.h"
#include "link/link.h"

/* Adds hidden references to the object, which make the host linker hide the definitions. Others may
 * launch the kernels of a separate library, so there only those from headers are hidden. */
void host_symbols_hide(const struct link *link, struct object *object);
