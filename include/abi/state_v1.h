/* What the copies of the registration code in one process share. They may come from different
 * releases, so these layouts are part of table version 1. */
#ifndef RDCLINK_ABI_STATE_V1_H
#define RDCLINK_ABI_STATE_V1_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

#include "abi/table_v1.h"

/* What cudart is given. In version 2, the driver links `sources` if `fatbin` has no code for the
 * GPU. */
struct fatbin_wrapper {
  uint32_t magic;
  uint32_t version;
  const void *fatbin;
  const void **sources; /* ends with NULL */
};

/* A managed variable. Allocated with malloc. */
struct rdclink_managed {
  void **pointer; /* through which host code reaches it */
  char *name;
  size_t size;
  bool registered_again; /* as an ordinary variable, under the address of this record */
  struct rdclink_managed *next;
};

/* One registration with cudart: an image, or a load-time link. Allocated with malloc. */
struct rdclink_link {
  struct fatbin_wrapper wrapper;
  void **handle;                      /* NULL until the first module arrives */
  const struct rdclink_table *holder; /* NULL for a load-time link */
  void *mapping;                      /* holds the sources */
  size_t mapping_size;
  uint32_t shared;  /* more than one binary relies on it, so it outlives dlclose */
  uint32_t lasting; /* never unregistered */
  uint64_t empty_fatbin[2];
  struct rdclink_managed *_Atomic managed;
  atomic_bool managed_in_use;
};

enum rdclink_status {
  RDCLINK_REFUSED = 1 << 0,      /* its modules are not registered */
  RDCLINK_CLOSED = 1 << 1,       /* about to be unmapped */
  RDCLINK_GROUP_SOUGHT = 1 << 2, /* someone has tried to open its group */
};

struct rdclink_state {
  const struct rdclink_state *self; /* right only once the binary is relocated */
  void **(*cudart)(void *);         /* the __cudaRegisterFatBinary that it sees */
  atomic_uint lock;                 /* that of the first table loaded guards all states */
  uint32_t status;
  struct rdclink_link *link;
  const char *changed_library; /* a library without a table that no longer matches */
  /* The owner's entry points. */
  void (*attach)(struct rdclink_link *link, const char *path); /* path: NULL if never unloaded */
  void (*pin)(void);                                           /* call without the lock */
  const void *(*fatbin)(uint32_t module);                      /* NULL if it has none */
};

static inline const void *table_part(const struct rdclink_table *table, rdclink_position position) {
  return position ? (const char *)table + position : NULL;
}

static inline void *distance_follow(const rdclink_distance *distance) {
  return *distance ? (void *)((uintptr_t)distance + (uintptr_t)*distance) : NULL;
}

#endif
