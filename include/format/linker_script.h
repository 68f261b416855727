/* Linker scripts that pose as libraries, such as GROUP(libfoo.so.1 AS_NEEDED(-lbar)). */
#pragma once

#include "base/text.h"

struct linker_script {
  string_list inputs;  /* the files and -l names of INPUT and GROUP */
  string_list folders; /* of SEARCH_DIR */
};

/* Appends to `script`. False if the text is no such script. */
bool linker_script_read(struct arena *arena, struct bytes text, struct linker_script *script);
