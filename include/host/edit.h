/* The host link command, changed to take rdclink's object and one shared cudart. */
#ifndef RDCLINK_HOST_EDIT_H
#define RDCLINK_HOST_EDIT_H

#include "link/pipeline.h"

/* `object` is NULL where a binary with no device code of its own only passes libraries on. Empty
 * after an error. */
string_list host_link_command(struct context *context, const struct request *request,
                              const struct inputs *inputs, const struct outcome *outcome,
                              const char *object);
/* The libcudart.so that goes with these inputs, or NULL after an error. */
const char *shared_cudart_find(struct context *context, const struct request *request,
                               const struct inputs *inputs, const struct toolkit *toolkit);

#endif
