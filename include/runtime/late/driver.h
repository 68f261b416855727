#pragma once

#include <elf.h>

#include "abi/state.h"
#include "plan/array.h"

/* Of the current context, which it starts if need be. Never the same for two. 0 for none. */
uint64_t driver_context_id(void);
/* Never the same for two allocations. 0 if there is none at this address. */
uint64_t driver_buffer_id(const void *address);

/* A variable that a cubin leaves to its loader. */
struct bound_variable {
  const char *name;
  void *address;
  size_t size;
};

struct linked_code {
  uint8_t *fatbin; /* of one cubin, from malloc; NULL if the driver could not link it */
  ARRAY(struct bound_variable) bound;
};

/* Links the sources and the guest, if any, for the current GPU. Prints why if it cannot. */
struct linked_code driver_link(const struct rdclink_late_plan *plan, const void *guest,
                               size_t guest_size);
/* cudart keeps the reason to itself when a load-time link fails. This links it again, once, to say
 * why. */
void driver_examine(struct rdclink_link *link);
/* The definition of a variable, or NULL. */
Elf64_Sym *linked_code_find(const struct linked_code *code, const char *name);
/* Makes that variable undefined, and notes the address that it stands for. */
void linked_code_bind(struct linked_code *code, Elf64_Sym *symbol, const char *name, void *address);
/* Loads it as a CUmodule. Returns a CUresult. */
int driver_load(const struct linked_code *code, void **module);
