/* --ignore: libraries whose device code rdclink leaves alone. */
#pragma once

#include "base/text.h"

/* Each of `ignored` is a path, a file name, a soname, or a name as for -l. `soname` may be NULL. */
bool is_ignored(struct arena *arena, string_list ignored, const char *path, const char *soname);
