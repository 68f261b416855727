/* Where the host linker would look for libraries. */
#ifndef RDCLINK_INPUTS_SEARCH_H
#define RDCLINK_INPUTS_SEARCH_H

#include "inputs/library.h"
#include "inputs/request.h"

/* The folders for -l. */
string_list search_folders(struct arena *arena, const struct link_line *line, uint16_t machine);
/* The file of -lname or -l:file, or NULL. Passes over libraries for another machine, unless
 * `machine` is EM_NONE. */
const char *search_library(struct arena *arena, string_list folders, const char *name,
                           bool static_only, uint16_t machine);
/* The folders for what the named libraries need. */
struct library_search search_for_dependencies(struct arena *arena, const struct request *request,
                                              string_list folders, library_list named);

#endif
