/* The first pass: finds and reads what the link line names, and the libraries behind those. */
#pragma once

#include "inputs/library.h"
#include "inputs/request.h"
#include "inputs/units.h"

/* What one input of the line came to. A linker script can make it several things. */
struct gathered {
  const struct line_input *input;
  library_list libraries;
  bool is_static_cudart;
  const char *path;      /* of that; NULL if only nvcc can find it */
  bool has_earlier_link; /* which the host linker is sure to take */
  bool is_companion;     /* which a pattern such as lib*.a has picked up */
  unit_list other_units; /* beside that */
};

/* Whether an earlier device link among the inputs covers a module. */
enum cover {
  COVER_NONE,
  COVER_DROPPABLE, /* that link is an object of its own */
  COVER_FIXED,     /* `ld -r` has joined it with other code */
};

/* An object that holds nothing but a device link. */
struct earlier_link {
  const char *name;
  struct elf_file elf;
  string_list covered; /* ids */
  bool is_taken;       /* by the host linker, in any case */
};

struct library_code {
  const struct library *library;
  module_list modules;
};

/* A member of an archive that has RDC, and that the host linker takes only if something uses it. */
struct member {
  struct unit unit;
  module_list modules;
  problem damage;
};

struct inputs {
  uint16_t machine;
  module_list modules; /* of objects and archives, in the order of the line */
  ARRAY(struct member) members;
  struct map covers; /* see inputs_cover */
  ARRAY(struct earlier_link) earlier_links;
  bool has_own_link;    /* rdclink made such a link */
  bool has_plain_code;  /* an object without RDC, whose use of kernels nvlink cannot see */
  bool has_apart;       /* `code` leaves out libraries that stay out of the image */
  bool names_libraries; /* host code of a library names their kernels or variables */
  struct map *supplied; /* see imports_not_supplied */
  bool is_lent;         /* plugins may use any of this code, which no input shows */
  library_list lenders; /* see lenders.h; only those with device code */
  library_list named;
  struct library_set libraries;
  ARRAY(struct library_code) code; /* of those that an image may hold, sorted by name */
  ARRAY(struct gathered) gathered;
  unit_list objects;        /* all but the device runtime's */
  const char *devrt;        /* libcudadevrt.a, if the line names it */
  bool devrt_is_whole;      /* under --whole-archive */
  index_list wrapper_words; /* of the line, with which clang would link the modules again */
  string_list folders;      /* searched for -l */
  string_list files;        /* that were read */
  string_list not_found;    /* -l names */
  string_list problems;     /* files that could not be read */
};

/* Damaged device code is reported, but for that of `members`. What the host linker would also trip
 * over goes to `problems`. */
struct inputs *inputs_gather(struct context *context, const struct request *request);
enum cover inputs_cover(const struct inputs *inputs, const char *id);
