/* Dependency files, as make, Ninja and CMake read them. */
#ifndef RDCLINK_FORMAT_DEPFILE_H
#define RDCLINK_FORMAT_DEPFILE_H

#include "base/text.h"

/* Fails for a name that the format cannot hold. CMake 3.22 cannot read empty rules. */
problem depfile_write(struct arena *arena, const char *target, string_list inputs,
                      bool with_empty_rules, struct bytes *text);
/* A linker's dependency file without the files under `folder`, and with `inputs` added. */
problem depfile_amend(struct arena *arena, struct bytes old, const char *folder, string_list inputs,
                      struct bytes *text);

#endif
