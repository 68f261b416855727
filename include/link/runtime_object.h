/* The registration code, as the object that a table is added to. rdclink carries it compiled for
 * its own machine, and as source for the other. */
#pragma once

#include "base/context.h"
#include "format/elf_writer.h"

/* `compiler` is the host compiler with its flags, or empty. src/runtime/alone.c says who is. */
bool runtime_object_load(struct context *context, uint16_t machine, string_list compiler,
                         bool is_alone, struct object *object);
