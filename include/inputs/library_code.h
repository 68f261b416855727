/* The device code of a linked file: from its companion if that matches, or else from itself. */
#pragma once

#include "inputs/library.h"

/* Companions that are used are added to `files`; with NULL, none is sought. Reports damage,
 * unless the library keeps its own link. */
module_list library_read_code(struct context *context, const struct library *library,
                              string_list *files);
/* Why its modules cannot be read, or NULL. Reads all their code. */
problem library_code_damage(struct arena *arena, const struct library *library);
/* The library's `modules` with the host references, and the code that they lack, from an archive
 * that the user named. */
module_list library_use_archive(struct context *context, const struct library *library,
                                module_list modules, const char *archive);
/* The symbols of the code that is already linked into an object or a linked file. */
symbol_list linked_code_symbols(struct arena *arena, const struct elf_file *file);
/* Whether the binary of a table holds this module itself. */
bool table_module_is_own(uint32_t flags);
