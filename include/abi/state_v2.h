/* What the copies of the registration code share from version 2 on. Each structure has its size,
 * and later versions only add to its end. All but the states are allocated with malloc. */
#ifndef RDCLINK_ABI_STATE_V2_H
#define RDCLINK_ABI_STATE_V2_H

#include "abi/state_v1.h"
#include "abi/table_v2.h"

struct rdclink_state_v2;

/* A link of version 2 has this in the byte after `managed_in_use`, where version 1 has 0. Whoever
 * unregisters a link frees it. Its mapping holds the sources, and then the wrapper that cudart is
 * given, whose last two bytes lie on a page of their own. */
enum {
  RDCLINK_LINK_MARK = 2,
  RDCLINK_LINK_MARK_AT = offsetof(struct rdclink_link, managed_in_use) + 1
};

enum rdclink_link_flag {
  RDCLINK_LINK_OPEN = 1 << 0,    /* lacks code that only unused functions call */
  RDCLINK_LINK_WATCHED = 1 << 1, /* cudart was given the wrapper in the mapping */
  RDCLINK_LINK_USED = 1 << 2,
};

struct rdclink_link_v2 {
  struct rdclink_link base;
  uint32_t size;
  atomic_uint flags;
  size_t source_count;
};

/* A kernel or variable as its host code registers it. */
struct rdclink_host_symbol {
  void *host; /* for a managed variable, the pointer to fill in */
  const char *name;
  size_t size;
  enum { RDCLINK_HOST_KERNEL, RDCLINK_HOST_VARIABLE, RDCLINK_HOST_MANAGED } kind;
};

enum rdclink_lookup { RDCLINK_FOUND, RDCLINK_ABSENT, RDCLINK_FAILED };

/* A variable in the current context. */
struct rdclink_location {
  void *address;
  const void *host; /* what cudart knows it by */
};

/* A variable that a late link takes from elsewhere. */
struct rdclink_binding {
  const char *name;
  struct rdclink_state_v2 *provider; /* NULL for a library that nvcc linked */
  const void *host;                  /* its shadow in that library */
  bool may_be_absent;                /* which shows that the provider's link does not use it */
};

struct rdclink_late_plan {
  uint32_t size;
  bool uses_variants;
  const char *name;
  const void **sources;
  size_t source_count;
  struct rdclink_binding *bindings;
  size_t binding_count;
};

/* A late link is bound to variables of other links, once for each context. It is never freed, and
 * the binary whose code made it stays loaded. */
struct rdclink_late {
  uint32_t size;
  struct rdclink_late_plan plan;
  struct rdclink_late *earlier;
  void (*add)(struct rdclink_late *late, const struct rdclink_host_symbol *symbol);
  /* These work in the current context. */
  bool (*load)(struct rdclink_late *late);
  enum rdclink_lookup (*locate)(struct rdclink_late *late, const char *name, size_t size,
                                struct rdclink_location *location);
};

/* Leads from a host address of a late link to one that cudart knows in the current context. */
struct rdclink_route {
  const void *host;
  const void *(*follow)(struct rdclink_route *route); /* NULL if it fails */
};

/* Never freed, and its owner stays loaded. */
struct rdclink_routes {
  uint32_t size;
  void (*add)(struct rdclink_route *route);
  struct rdclink_route *(*find)(const void *host); /* needs no lock */
};

/* One for the process. The last state that points to it frees it. */
struct rdclink_process {
  uint32_t size;
  atomic_int lock; /* the id of the process that holds it, so that a forked child can tell */
  uint32_t users;
  uint32_t changes;                 /* counts those that the planner did not make */
  struct rdclink_state_v2 *planner; /* has the highest rank; NULL while that is not known */
  const struct rdclink_routes *_Atomic routes;
  struct rdclink_late *last_late;
  atomic_bool has_stray_uses; /* a binary has named a kernel or variable of another */
  bool has_driver_links;
  atomic_bool may_load_compiler; /* a first launch may wait for the loader, holding cudart's lock */
};

enum rdclink_status_v2 {
  RDCLINK_WAITING = 1 << 0,      /* refused until a missing symbol is loaded */
  RDCLINK_AMBIGUOUS = 1 << 1,    /* its launches must fail */
  RDCLINK_VERIFIED = 1 << 2,     /* its table is sound */
  RDCLINK_CHANGED = 1 << 3,      /* its link is to be made again */
  RDCLINK_WANTS_SOUGHT = 1 << 4, /* someone has tried to open its wanted libraries */
};

struct rdclink_state_v2 {
  struct rdclink_state base; /* with a late link, it shows as refused */
  uint32_t size;
  uint32_t rank; /* of its planner */
  atomic_uint status;
  struct rdclink_process *process;
  struct rdclink_late *_Atomic late;
  char *_Atomic complaint; /* to print at its first use of the GPU; the printer frees it */
  /* The owner's entry points. Call the first two without the lock. */
  void (*plan)(bool early); /* plans for all that is loaded. early: cudart has not started */
  bool (*open)(const char *file, int mode);
  bool (*can_bind)(void);
  struct rdclink_late *(*make_late)(const struct rdclink_late_plan *plan); /* keeps the arrays */
  void (*attach_late)(struct rdclink_late *late, const char *path);
  void **(*handle)(struct rdclink_link *link); /* these use its cudart */
  void (*destroy)(struct rdclink_link *link);
  enum rdclink_lookup (*locate)(const char *name, size_t size, struct rdclink_location *location);
};

#endif
