/* What the gathered inputs say about the link as a whole. */
#pragma once

#include "inputs/gather.h"

/* Whether they define the function by which Python starts an extension with this file name. */
bool inputs_are_extension(struct arena *arena, const struct inputs *inputs, const char *binary);
/* Whether the host link needs anything from rdclink. */
bool inputs_need_linking(const struct inputs *inputs, const struct request *request);
/* "shared" or "static" if the files bring RDC to a link, and otherwise NULL. It reads no device
 * code, so a build system can ask about every library that it imports. */
const char *inputs_kind_of_code(struct context *context, string_list paths);
