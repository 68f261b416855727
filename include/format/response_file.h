/* Files of command-line words, as GCC, the linkers and nvcc read them. */
#pragma once

#include "base/text.h"

/* Appends the words of `text`. */
problem response_split(struct arena *arena, struct bytes text, string_list *words);
/* Replaces each @file, and with `nvcc_syntax` each --options-file, by its words. The files read
 * are added to `files`. A problem names its file. */
problem response_expand(struct arena *arena, string_list words, bool nvcc_syntax,
                        string_list *expanded, string_list *files);
struct bytes response_join(struct arena *arena, string_list words);
