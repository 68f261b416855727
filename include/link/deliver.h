/* The last pass: hands over what the link has made. Each function returns the exit status. */
#pragma once

#include "link/link.h"

struct products {
  bytes_list output;    /* the object, or the cubin or fatbin that was asked for */
  bytes_list companion; /* empty for none */
};

/* deliver_files.c */
int deliver_files(const struct link *link, const struct products *products);
/* In the place of a device link that is left to the host link. */
int deliver_empty_object(const struct link *link);
/* Writes the depfile of the request, if it has one. */
bool depfile_emit(const struct link *link, const char *target);

/* deliver_wrapped.c */
int deliver_wrapped(const struct link *link, const struct products *products);
/* Runs a wrapped command that needs nothing from rdclink. */
int deliver_untouched(const struct link *link);

/* deliver_group.c */
int deliver_group(const struct link *link, const struct products *products);
/* Writes a depfile, and warns of the names that it lacks. */
bool depfile_save(struct context *context, const char *path, struct bytes text,
                  string_list left_out);
