/* What the copies of the registration code in one process share. They may come from any release
 * since 1.1.0, so these layouts never change. Each structure with a `size` may grow at its end. All
 * but the states are allocated with malloc. */
#pragma once

#include <stdatomic.h>

#include "abi/table_v2.h"

/* What cudart is given. In version 2, the driver links `sources` if `fatbin` has no code for the
 * GPU. */
struct fatbin_wrapper {
  uint32_t magic;
  uint32_t version;
  const void *fatbin;
  const void **sources; /* ends with NULL */
};

struct rdclink_managed {
  void **pointer; /* through which host code reaches the variable */
  char *name;
  size_t size;
  uint64_t reserved;
  struct rdclink_managed *next;
};

enum rdclink_link_flag {
  RDCLINK_LINK_OPEN = 1 << 0,       /* lacks code that only unused functions call */
  RDCLINK_LINK_REGISTERED = 1 << 1, /* a thread has begun to register it with cudart */
  RDCLINK_LINK_USED = 1 << 2,
  RDCLINK_LINK_ANNOUNCED = 1 << 3, /* cudart has been told to load it */
  RDCLINK_LINK_EXAMINED = 1 << 4,  /* after a failure, the driver was asked why */
};

/* One registration with cudart: an image, or a load-time link. Whoever unregisters it frees it. */
struct rdclink_link {
  struct fatbin_wrapper wrapper;
  void **handle;                      /* NULL until the first module arrives */
  const struct rdclink_table *holder; /* NULL for a load-time link */
  void *mapping; /* the sources, and then the copy of `wrapper` that cudart is given */
  size_t mapping_size;
  uint32_t shared;  /* more than one binary relies on it, so it outlives dlclose */
  uint32_t lasting; /* never unregistered */
  uint64_t empty_fatbin[2];
  struct rdclink_managed *_Atomic managed;
  atomic_bool managed_in_use;
  uint8_t version, reserved[6]; /* 2 */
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
  struct rdclink_state *provider; /* NULL for a library that nvcc linked */
  const void *host;               /* its shadow in that library */
  bool may_be_absent;             /* which shows that the provider's link does not use it */
};

struct rdclink_late_plan {
  uint32_t size;
  bool reserved;
  const char *name;
  const void **sources;
  size_t source_count;
  struct rdclink_binding *bindings;
  size_t binding_count;
};

/* A kernel that a binary has registered. */
struct rdclink_kernel {
  const void *host;
  const char *name;
  struct rdclink_kernel *next;
};

/* A name that a binary's symbol cannot have in a successor, since another's has it. */
struct rdclink_alias {
  const struct rdclink_state *binary;
  uint64_t key;
  uint32_t number;    /* equal for those that mean one symbol */
  char *_Atomic name; /* that it has instead; NULL until that is asked for */
};

/* A kernel that a successor takes over, as a binary registers it. */
struct rdclink_due {
  const struct rdclink_state *binary;
  uint64_t key;
};

/* What makes a late link a successor. */
struct rdclink_succession {
  uint32_t size;
  const char *name;              /* of a newcomer, for messages */
  struct rdclink_state **circle; /* the binaries that it serves */
  size_t circle_size;
  struct rdclink_late **predecessors; /* the successors that they had until now */
  size_t predecessor_count;
  struct rdclink_due *kernels;
  size_t kernel_count;
  struct rdclink_binding *vtables, *claims; /* each with a member of the link that has this copy */
  size_t vtable_count, claim_count;
  struct rdclink_alias *aliases; /* sorted by binary, and then by key */
  size_t alias_count;
  /* These two are NULL if it has no aliases. */
  const struct rdclink_state **owners; /* of the plan's sources */
  const char **lent_names;             /* of the plan's bindings, as their providers know them */
  atomic_bool *turnstile;              /* held during a takeover; one for the process */
  bool must_serve;        /* a newcomer cannot be made to wait, so the old kernels will not do */
  atomic_bool is_lasting; /* addresses may lead into it, or variables live in it */
  atomic_bool has_taken_over, is_superseded, has_complained;
};

/* What `size` may show to follow a plan. Release 1.1.0 has the first part only. */
struct rdclink_full_plan {
  struct rdclink_late_plan base;
  const void *image;       /* a fatbin of the sources, linked at build time; or NULL */
  const uint64_t *readers; /* the keys of the kernels that can read a bound __constant__; lent */
  size_t reader_count;
  bool all_read;                         /* any kernel may */
  struct rdclink_succession *succession; /* NULL unless it is a successor */
};

enum rdclink_use_kind {
  /* Of a kernel or variable of a late link. */
  RDCLINK_USE_ASKS,           /* about it, or copies to or from it */
  RDCLINK_USE_LAUNCHES,       /* in `stream` */
  RDCLINK_USE_GETS_KERNEL,    /* the answer is a handle for it */
  RDCLINK_USE_LETS_GO,        /* it may now be launched unseen, as through a CUfunction */
  RDCLINK_USE_ADDED_NODE,     /* `node` of `graph` has just been made for it */
  RDCLINK_USE_CHANGES_NODE,   /* `node` is about to be given it */
  RDCLINK_USE_NAMES,          /* the answer is its host address, out of `kernels` if one fits */
  RDCLINK_USE_SET_FOR_DEVICE, /* `attribute` has just been set to `value` on `device` */
  /* Of anything, for late links that watch. */
  RDCLINK_USE_WROTE,        /* the variable at `address`, in `stream` */
  RDCLINK_USE_EXPOSES,      /* the variable at `address` may now be written unseen */
  RDCLINK_USE_ORDERED_NODE, /* `node` of `graph` has a new dependency */
};

/* What a call of cudart does. */
struct rdclink_use {
  uint32_t size;
  uint32_t kind; /* rdclink_use_kind */
  void *stream, *graph, *node, *address;
  bool waits;                           /* for its work in the stream */
  const struct rdclink_kernel *kernels; /* that the caller's binary has registered */
  /* If not NULL, it gets the id of a context in which the answer holds for this revision of its
   * link. */
  uint64_t *holds_in;
  int attribute, value, device;
};

/* A late link is bound to variables of other links, once for each context. It is never freed, and
 * the binary whose code made it stays loaded. Release 1.1.0 has the part before `watches`. */
struct rdclink_late {
  uint32_t size;
  struct rdclink_late_plan plan;
  struct rdclink_late *earlier;
  void (*add)(struct rdclink_late *late, const struct rdclink_host_symbol *symbol);
  /* These work in the current context. */
  bool (*load)(struct rdclink_late *late);
  enum rdclink_lookup (*locate)(struct rdclink_late *late, const char *name, size_t size,
                                struct rdclink_location *location);
  atomic_bool watches; /* its kernels can run unseen, so it must hear of what affects them */
  bool (*notice)(struct rdclink_late *late, const struct rdclink_use *use); /* false: must fail */
  atomic_uint use;                                                          /* rdclink_late_use */
  /* Ends it for good, unless it has been used and `unloads` is false. Returns whether it did. */
  bool (*retire)(struct rdclink_late *late, bool unloads);
  uint8_t *(*code)(struct rdclink_late *late); /* its cubin for the current GPU, to read; or NULL */
  struct rdclink_succession *succession;       /* NULL unless it is a successor, which has these: */
  void (*take_over)(struct rdclink_late *late, const struct rdclink_state *binary,
                    const struct rdclink_kernel *kernel); /* if it is due */
  bool (*admit)(struct rdclink_late *late);               /* takes over now, or says why not */
  atomic_uint revision; /* rises when the answers of its routes must be asked for again */
};
enum rdclink_late_use { RDCLINK_LATE_UNUSED, RDCLINK_LATE_USED, RDCLINK_LATE_RETIRED };

static inline bool rdclink_late_is_full(const struct rdclink_late *late) {
  return late->size > offsetof(struct rdclink_late, watches);
}

/* NULL unless it is a successor. */
static inline struct rdclink_succession *rdclink_succession_of(const struct rdclink_late *late) {
  return rdclink_late_is_full(late) ? late->succession : NULL;
}

/* Leads from a host address of a late link to one that cudart knows in the current context. */
struct rdclink_route {
  const void *host;
  const void *(*follow)(struct rdclink_route *route); /* NULL if it fails */
};

/* A route that is told what the call does. It is listed under the complement of the address, beside
 * a plain route. Release 1.1.0 has plain ones only. */
struct rdclink_full_route {
  struct rdclink_route base;
  const void *(*follow)(struct rdclink_full_route *route, const struct rdclink_use *use);
};

/* The full routes of the successors that have taken over a kernel, under a key of their own. */
#define RDCLINK_KEY_OF_HEIRS(host) ((const void *)((uintptr_t)(host) ^ (uintptr_t)1 << 62))
struct rdclink_heir {
  struct rdclink_full_route *route;
  struct rdclink_heir *older;
};
struct rdclink_heirs {
  struct rdclink_full_route route;
  struct rdclink_heir *_Atomic newest;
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
  uint32_t changes;              /* counts those that the planner did not make */
  struct rdclink_state *planner; /* has the highest rank; NULL while that is not known */
  const struct rdclink_routes *_Atomic routes;
  struct rdclink_late *last_late;
  atomic_bool has_stray_uses; /* a binary has named a kernel or variable of another */
  bool has_driver_links;
  atomic_bool may_load_compiler; /* a first launch may wait for the loader, holding cudart's lock */
};

enum rdclink_life {
  RDCLINK_REFUSED = 1 << 0,      /* it gets no ordinary link; it may have a late one */
  RDCLINK_CLOSED = 1 << 1,       /* about to be unmapped */
  RDCLINK_GROUP_SOUGHT = 1 << 2, /* someone has tried to open its group */
};

enum rdclink_status {
  RDCLINK_WAITING = 1 << 0,          /* refused until a missing symbol is loaded */
  RDCLINK_BARRED = 1 << 1,           /* its launches must fail */
  RDCLINK_VERIFIED = 1 << 2,         /* its table is sound */
  RDCLINK_CHANGED = 1 << 3,          /* its link is to be made again */
  RDCLINK_WANTS_SOUGHT = 1 << 4,     /* someone has tried to open its wanted libraries */
  RDCLINK_GLOBAL = 1 << 5,           /* the loader has shown that all binaries see its symbols */
  RDCLINK_MAY_YIELD = 1 << 6,        /* it may launch a kernel that a successor will take over */
  RDCLINK_AWAITS_SUCCESSOR = 1 << 7, /* its kernels and variables fail until one has taken over */
};

enum rdclink_hold_kind { RDCLINK_HOLD_GRAPH, RDCLINK_HOLD_HANDLE, RDCLINK_HOLD_SETTING };
enum { RDCLINK_SETTING_CACHE = -1 };

/* What a binary has done with a kernel, and a successor must know. */
struct rdclink_hold {
  const void *kernel;
  uint32_t kind;         /* rdclink_hold_kind */
  int attribute, value;  /* of a setting: a cudaFuncAttribute, or RDCLINK_SETTING_CACHE */
  uint64_t capture;      /* that made the graph, or 0 */
  _Atomic int64_t ended; /* not 0 once the graph is gone */
  struct rdclink_hold *next;
};

struct rdclink_exposure {
  const void *address;
  struct rdclink_exposure *next;
};

/* One in each binary. Others reach its modules only through its entry points. A table of version 1
 * leads to the part before `size`, and release 1.1.0 has that before `exposed`. */
struct rdclink_state {
  const struct rdclink_state *self; /* right only once the binary is relocated */
  void **(*cudart)(void *);         /* the __cudaRegisterFatBinary that it sees */
  uint32_t reserved;
  uint32_t life; /* rdclink_life */
  struct rdclink_link *link;
  const char *changed_library; /* a library without a table that no longer matches */
  void (*attach)(struct rdclink_link *link, const char *path); /* path: NULL if never unloaded */
  void (*pin)(void);                                           /* call without the lock */
  const void *(*fatbin)(uint32_t module);                      /* NULL if it has none */
  uint32_t size;
  uint32_t rank; /* of its planner; 0 if it has none */
  atomic_uint status;
  struct rdclink_process *process;
  struct rdclink_late *_Atomic late;
  char *_Atomic complaint;  /* to print at its first use of the GPU; the printer frees it */
  void (*plan)(bool early); /* call without the lock. early: no initializer has run */
  bool (*open)(const char *file, int mode); /* call without the lock */
  bool (*can_bind)(void);
  struct rdclink_late *(*make_late)(const struct rdclink_late_plan *plan); /* keeps its arrays */
  void (*attach_late)(struct rdclink_late *late, const char *path);
  void **(*handle)(struct rdclink_link *link); /* these use its cudart */
  void (*destroy)(struct rdclink_link *link);
  enum rdclink_lookup (*locate)(const char *name, size_t size, struct rdclink_location *location);
  struct rdclink_exposure *_Atomic exposed; /* the variables that it may write unseen */
  struct rdclink_kernel *_Atomic kernels;
  struct rdclink_hold *_Atomic holds;
  struct rdclink_late *_Atomic successor; /* the newest of its circle, or NULL */
  atomic_uint launching; /* threads that have chosen a kernel, and are launching it */
  atomic_uint turn;      /* odd during a takeover */
  /* When it got its first link, and when it was found to be global, on one clock; or 0. */
  uint32_t placed_at, global_since;
};

static inline bool rdclink_state_is_full(const struct rdclink_state *state) {
  return state->size > offsetof(struct rdclink_state, exposed);
}

_Static_assert(sizeof(struct rdclink_link) == 112, "version 2 is fixed");
_Static_assert(offsetof(struct rdclink_state, exposed) == 168, "version 2 is fixed");
