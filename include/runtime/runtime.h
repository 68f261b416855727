/* The parts of the registration code. rdclink makes all of its symbols local. */
#ifndef RDCLINK_RUNTIME_RUNTIME_H
#define RDCLINK_RUNTIME_RUNTIME_H

#include <dlfcn.h>

#include "runtime/process.h"

/* Before glibc 2.34 these are in libdl, which cudart loads but a link line may not name. */
#pragma weak dlopen
#pragma weak dlclose
#pragma weak dlsym
#pragma weak dlerror
#pragma weak dladdr

#pragma GCC visibility push(default)
void **__cudaRegisterFatBinary(void *wrapper);
void __cudaRegisterFatBinaryEnd(void **handle);
void __cudaUnregisterFatBinary(void **handle);
int cudaRuntimeGetVersion(int *version);
#pragma GCC visibility pop

/* arrival.c; rdclink defines the table, and aliases each registration function to rdclink_arrive */
extern const struct rdclink_table rdclink_own_table __attribute__((visibility("hidden")));
extern struct rdclink_state rdclink_own_state;
typedef void register_symbols_function(void **handle);
void rdclink_arrive(register_symbols_function *register_symbols,
                    const struct fatbin_wrapper *wrapper, const char *id);
/* Whether this handle only stands in for the link that this binary was refused. */
bool refusal_owns(void **handle);

static inline const struct rdclink_module *own_modules(void) {
  return table_part(&rdclink_own_table, rdclink_own_table.modules.first);
}

/* sighting.c */
/* The code of a module as it is now; NULL if this binary has none for it. */
const void *module_fatbin(uint32_t index);
/* Records what a library without a table has now. Returns whether that is news. */
bool sighting_note(uint32_t index, const void *fatbin);
/* Looks for the foreign modules that have not arrived. */
void sightings_complete(void);
void sightings_forget(void);

/* managed.c */
bool managed_calls_are_seen(void);
/* Call these without the lock. */
void managed_find_cudart(void);
void managed_fill_in(struct rdclink_link *link);

/* settle.c */
/* Gives this binary, and those that must share with it, a link, or refuses it. With `again`, it
 * leaves the link that it has. False if it could not be given one. Call without the lock. */
bool settle(bool again);

/* plan.c */
struct plan {
  struct process *process;
  struct node *newcomer;
  bool driver_started;
  struct node *holder;       /* whose image to use; NULL for a load-time link */
  struct node *stale_holder; /* whose image would have served */
  const char *stale_library; /* and why it does not */
  struct node *blocker;      /* what a failed plan would have split */
};
/* Marks the members and needs of the best link for the newcomer. False if there is a blocker. */
bool plan_make(struct plan *plan);
bool node_is_free(const struct node *node);

/* link.c */
struct clash {
  struct node *first, *second;
  const char *id;
};
/* A link over the nodes marked MARK_NEEDED. NULL for a clash, or if memory ran out. */
struct rdclink_link *link_create(const struct plan *plan, struct clash *clash);
/* A link with no code. NULL if memory ran out. */
struct rdclink_link *link_create_empty(void);
/* Registers it with cudart, the first time. */
void **link_handle(struct rdclink_link *link);
/* Tells cudart that the link has new symbols. */
void link_announce(const struct rdclink_link *link);
void link_destroy(struct rdclink_link *link);
bool link_in_use(const struct rdclink_link *link, bool driver_started);
bool driver_has_started(void);

/* group.c */
/* Opens the groups of the loaded members. Call without the lock. */
void groups_open(void);

/* message.c */
void message_joined(const struct plan *plan, const struct node *member);
void message_refused(const struct plan *plan, const struct node *refused);
void message_clash(const struct clash *clash, const struct node *refused);
void message_newer(const struct node *node);
/* A reason why an image is not used, subject to RDCLINK_STALE. */
void message_stale(const char *format, ...) __attribute__((format(printf, 1, 2)));
void message_print(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
