/* The device code of a linked file: from its companion if that matches, or else from itself. */
#ifndef RDCLINK_INPUTS_LIBRARY_CODE_H
#define RDCLINK_INPUTS_LIBRARY_CODE_H

#include "inputs/library.h"

/* Fills `modules`. Companions that are used are added to `files`; with NULL, none is sought. */
bool library_read_code(struct context *context, struct library *library, string_list *files);
/* Takes host references, and code that the library lacks, from an archive that the user named. */
bool library_use_archive(struct context *context, struct library *library, const char *archive);
/* The symbols of the code that is already linked into an object or a linked file. */
symbol_list linked_code_symbols(struct arena *arena, const struct elf_file *file);
/* Whether the binary of a table holds this module itself. */
bool table_module_is_own(uint32_t flags);

#endif
