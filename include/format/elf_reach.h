/* What the functions of one object file lead to, as far as its relocations show. */
#pragma once

#include "base/map.h"
#include "format/elf_file.h"

/* Whether code that enters the object by the global names in `entries` may come to use `name`.
 * A function that calls `excluded` is left out. Every doubt counts as use. */
bool elf_reaches(struct arena *arena, const struct elf_file *file, const struct map *entries,
                 const char *excluded, const char *name);
