/* Dependency files, as make, Ninja and CMake read them. */
#pragma once

#include "base/text.h"

/* A name that the format cannot hold, even from the current folder, is added to `left_out`. If that
 * is the target, the text is empty. CMake 3.22 cannot read empty rules. */
struct bytes depfile_write(struct arena *arena, const char *target, string_list inputs,
                           bool with_empty_rules, string_list *left_out);
/* A linker's dependency file without the files under `folder`, and with `inputs` added. */
struct bytes depfile_amend(struct arena *arena, struct bytes old, const char *folder,
                           string_list inputs, string_list *left_out);
