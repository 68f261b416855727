/* Reads files for a report, and finds their libraries as the loader would. Nothing is loaded or
 * run. */
#pragma once

#include "inputs/library.h"

/* An object, an archive, a library or a program. */
struct subject {
  const char *path;
  const char *kind; /* "object", "archive", "library", "program", "group" or "fatbin" */
  module_list modules;
  string_list covered;           /* ids that a device link in it covers */
  fatbin_list linked_code;       /* its image, and code that was compiled without RDC */
  const struct library *library; /* NULL unless it is a linked file */
  bool named;                    /* by the user; otherwise found as a dependency */
};
typedef ARRAY(struct subject) subject_list;

struct survey {
  string_list global;    /* the named files that are opened with RTLD_GLOBAL */
  bool is_package;       /* its files may count on libraries that their user loads first */
  subject_list subjects; /* the named files, then those dependencies that matter to device code */
  struct library_set libraries;
  struct map groups; /* from the path of a member to the library of its group */
};

/* NULL after an error. */
struct survey *survey_read(struct context *context, string_list paths);
/* The subject's image if rdclink made it, or NULL. */
const struct table *subject_image(const struct subject *subject);
/* A table of version 1 does not tell. */
bool image_has_lto(const struct table *table);
