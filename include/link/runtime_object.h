/* The registration code, as the object that a table is added to. rdclink carries it compiled for
 * its own machine, and as source for the other. */
#ifndef RDCLINK_LINK_RUNTIME_OBJECT_H
#define RDCLINK_LINK_RUNTIME_OBJECT_H

#include "base/context.h"
#include "format/elf_writer.h"

/* `compiler` is the host compiler with its flags, or empty. */
bool runtime_object_load(struct context *context, uint16_t machine, string_list compiler,
                         struct object *object);

#endif
