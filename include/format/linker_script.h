/* Linker scripts that pose as libraries, such as GROUP(libfoo.so.1 AS_NEEDED(-lbar)). */
#ifndef RDCLINK_FORMAT_LINKER_SCRIPT_H
#define RDCLINK_FORMAT_LINKER_SCRIPT_H

#include "base/text.h"

/* Appends the files and -l names of its INPUT and GROUP commands. False if it is no such script. */
bool linker_script_read(struct arena *arena, struct bytes text, string_list *inputs);

#endif
