#pragma once

#include "patch/cubin.h"
#include "runtime/late/elders.h"
#include "runtime/late/mirror.h"

/* Where a variable of the plan is. Empty if the late link has it itself. */
struct bound_variable {
  struct rdclink_location location;
  uint64_t buffer; /* tells it from an earlier one at the same address */
};

/* A late link's cubin for one GPU. */
struct unbound_code {
  uint32_t architecture;
  struct cubin cubin;
  claim_array claims; /* for which it leaves room at the start of its bank */
  struct unbound_code *next;
};

/* A late link's cubin, bound to the variables of one context, and registered with cudart. */
struct instance {
  const struct unbound_code *code;
  struct bound_variable *bound; /* for each binding */
  struct fatbin_wrapper wrapper;
  void **handle;
  struct mirrors mirrors;
  atomic_bool serves; /* of a successor: the vtables of its context lead to it */
  char *local_name;   /* of a bound variable that other contexts do not share, or NULL */
};

/* Starts zeroed but for its first two fields. */
struct instances {
  struct rdclink_late *late;
  const void *image; /* or NULL */
  struct unbound_code *_Atomic codes;
  struct seat *_Atomic seats;
  struct mirrors *_Atomic mirrors;
};

/* The late link's own managed variables that exist already. */
struct managed_variable {
  const char *name;
  void *address;
};
typedef ARRAY(struct managed_variable) managed_array;

/* Returns whether that context has been served, if only with NULL, which stands for a failure. */
bool instances_find(const struct instances *instances, uint64_t context, struct instance **found);
/* Serves the current context, whose id this is. Prints why if it cannot. */
struct instance *instances_add(struct instances *instances, uint64_t context,
                               managed_array managed);
/* For the current GPU; NULL if it cannot be had. */
const struct unbound_code *instances_code(struct instances *instances);
/* Of a successor that is retired, and that no thread is using. */
void instances_unload(struct instances *instances);
/* Makes other contexts fail to load it. Returns false if that cannot be done. */
bool instance_confine(struct instance *instance);
/* Finds a bound variable in the current context, in the link that lends it. */
enum rdclink_lookup late_locate_binding(const struct rdclink_late *late,
                                        const struct rdclink_binding *binding, size_t size,
                                        struct rdclink_location *location);
const struct rdclink_binding *late_binding_named(const struct rdclink_late *late, const char *name);
