/* The first pass: finds and reads what the link line names, and the libraries behind those. */
#ifndef RDCLINK_INPUTS_GATHER_H
#define RDCLINK_INPUTS_GATHER_H

#include "inputs/library.h"
#include "inputs/request.h"
#include "inputs/units.h"

/* What one input of the line came to. A linker script can make it several things. */
struct gathered {
  const struct line_input *input;
  library_list libraries;
  const char *static_cudart; /* NULL for none */
  bool has_earlier_link;     /* which the host linker is sure to take */
  unit_list other_units;     /* beside that */
};

struct inputs {
  uint16_t machine;
  module_list modules; /* of objects and archives, in the order of the line */
  struct map covered;  /* ids under an earlier device link, to its file if that cannot be dropped */
  bool has_own_link;   /* rdclink made such a link */
  library_list named;
  struct library_set libraries;
  VECTOR(struct gathered) gathered;
  unit_list objects;     /* all but the device runtime's */
  const char *devrt;     /* libcudadevrt.a, if the line names it */
  bool devrt_is_whole;   /* under --whole-archive */
  string_list folders;   /* searched for -l */
  string_list files;     /* that were read */
  string_list not_found; /* -l names */
  string_list problems;  /* files that could not be read */
};

/* Damaged device code is reported. What the host linker would also trip over goes to `problems`. */
struct inputs *inputs_gather(struct context *context, const struct request *request);
/* Whether the host link needs anything from rdclink. */
bool inputs_need_linking(const struct inputs *inputs, const struct request *request);

#endif
