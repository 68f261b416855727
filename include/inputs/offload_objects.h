/* Decides who links the CUDA code in clang's new offload format: rdclink, or clang. */
#pragma once

#include "inputs/gather.h"
#include "inputs/search.h"

/* An object or a bitcode file in that format. */
struct offload_object {
  struct unit unit;  /* bitcode has only the name, and elf.bytes */
  unsigned contents; /* offload_content bits */
  bool is_taken;     /* by the host linker in any case */
};
typedef ARRAY(struct offload_object) offload_object_list;

/* Takes from `inputs` the modules that clang will link, and reports code that nothing would. */
void offload_objects_settle(struct search *search, struct inputs *inputs,
                            offload_object_list objects);
