/* The passes from gathered inputs to the files that a command writes. */
#ifndef RDCLINK_LINK_PIPELINE_H
#define RDCLINK_LINK_PIPELINE_H

#include "base/file.h"
#include "link/emit.h"

struct outcome {
  const struct selection *selection;
  const struct toolkit *toolkit; /* NULL if there is none and none was needed */
  bytes_list output;             /* the object, or the cubin or fatbin that was asked for */
  bytes_list companion;          /* empty for none */
};

/* Writes nothing. NULL after an error. */
struct outcome *passes_run(struct context *context, const struct request *request,
                           struct inputs *inputs);
/* Writes the depfile of the request, if it has one. */
bool depfile_emit(struct context *context, const struct request *request, const char *target,
                  string_list files);
/* Runs the passes for `pack` or `link`, and writes their files. */
bool passes_run_to_files(struct context *context, const struct request *request);

#endif
