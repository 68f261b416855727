/* Objects with CUDA code in clang's new offload format, which only clang can link. */
#pragma once

#include "inputs/gather.h"
#include "inputs/search.h"

struct offload_objects {
  string_list taken; /* by the host linker in any case */
  unit_list members; /* of archives */
};

/* Refuses those that the host link takes and would leave without their device code. Returns what to
 * say of the others if there is an image, which lacks them. */
string_list offload_objects_refuse(struct search *search, const struct inputs *inputs,
                                   struct offload_objects objects);
