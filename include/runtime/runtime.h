/* The parts of the registration code. rdclink makes all of its symbols local. */
#ifndef RDCLINK_RUNTIME_RUNTIME_H
#define RDCLINK_RUNTIME_RUNTIME_H

#include "plan/plan.h"
#include "runtime/system.h"

#pragma GCC visibility push(default)
void **__cudaRegisterFatBinary(void *wrapper);
void __cudaRegisterFatBinaryEnd(void **handle);
void __cudaUnregisterFatBinary(void **handle);
int cudaRuntimeGetVersion(int *version);
#pragma GCC visibility pop

/* Each release that plans better than those before it has a higher rank. */
#ifndef PLANNER_RANK
#define PLANNER_RANK 1
#endif

/* arrival.c; rdclink defines the table, and aliases each registration function to rdclink_arrive */
extern const struct rdclink_table_v2 rdclink_own_table __attribute__((visibility("hidden")));
extern struct rdclink_state_v2 rdclink_own_state;
typedef void register_symbols_function(void **handle);
void rdclink_arrive(register_symbols_function *register_symbols,
                    const struct fatbin_wrapper *wrapper, const char *id);
/* For the .preinit_array of a program over libraries of version 1, which would plan without it. */
void rdclink_start_early(int count, char **words, char **environment);
/* The handle of a binary that has a late link or none. cudart never sees it. */
extern void *own_handle[1];
/* Waits for a registration that was left to another thread. */
void arrivals_finish(void);

static inline const struct rdclink_module *own_modules(void) {
  return table_part(&rdclink_own_table.base, rdclink_own_table.base.modules.first);
}

static inline size_t fatbin_size(const void *fatbin) {
  const uint64_t *header = fatbin;
  return (header[0] >> 48) + header[1];
}

/* foreign_code.c */
/* The code of a module as it is now; NULL if this binary has none for it. */
const void *module_fatbin(uint32_t index);
/* Records what a library without a table has now. Returns whether that is news. */
bool foreign_code_note(uint32_t index, const void *fatbin);
/* Looks for the foreign modules that have not arrived. Returns whether there is news. */
bool foreign_code_complete(void);
void foreign_code_forget(void);

/* process.c */
/* The one that other binaries have, or a new one. */
struct rdclink_process *process_find(void);
void process_lock(struct rdclink_process *process);
void process_unlock(struct rdclink_process *process);
/* With the lock, which it gives up. */
void process_leave(void);

/* loader_survey.c */
/* The `subject` of a node. */
struct loaded {
  struct object object;
  struct rdclink_state *state; /* NULL if it has no table */
  struct rdclink_state_v2 *v2; /* NULL for version 1 */
  const struct link_map *map;  /* NULL if it is not known */
};
static inline struct loaded *loaded_of(const struct node *node) { return node->subject; }
/* Brings the graph up to date. Call with the lock. */
struct load_graph *survey_process(struct rdclink_process *process, bool early);
void survey_forget(void);
/* A state of version 2 with this node's cudart, or NULL. */
struct rdclink_state_v2 *survey_agent(const struct load_graph *graph, const struct node *node);
bool survey_has_driver(void);

/* opening.c */
/* Opens a group or a dropped library that a newcomer needs, without the lock. False if there is
 * none. */
bool open_what_is_missing(struct rdclink_process *process, const struct load_graph *graph);

/* carry_out.c */
void plan_process(bool early);
typedef ARRAY(struct rdclink_state *) state_array;
/* A binary that others rely on must outlive dlclose. Pin those listed once the lock is given up. */
void keep_loaded(const struct node *node, state_array *pins);
struct rdclink_late *late_link_make(const struct load_graph *graph, const struct planned_link *link,
                                    const struct node *owner);

/* guest.c; with --jit, rdclink exports the second as rdclink_load_module */
void guests_prepare(void);
int rdclink_load_guest(const void *code, size_t size, void **module);

/* link.c */
typedef ARRAY(const void *) source_array;
struct rdclink_link_v2 *link_as_v2(const struct rdclink_link *link);
/* `holder` and `image` are NULL for a load-time link. */
struct rdclink_link *link_create(const struct rdclink_table *holder, const void *image,
                                 source_array sources);
/* Adds sources to a load-time link, or makes an image one of just these. False if there is no room.
 */
bool link_extend(struct rdclink_link *link, source_array sources);
/* Registers it with cudart, the first time. */
void **link_handle(struct rdclink_link *link);
/* Tells cudart that the handle has new symbols. */
void handle_announce(void **handle, bool lasting);
void link_destroy(struct rdclink_link *link);
/* For a driver that has started. Every doubt counts as use. */
bool link_in_use(const struct rdclink_link *link);
void link_count_as_used(struct rdclink_link *link);
int cudart_major(void);

/* stand_in.c */
/* Whether this binary's calls of cudart come here. A static cudart takes them itself. */
bool stand_ins_work(void);
/* Finds what a registration calls, for a thread that must not wait for the loader. */
void stand_ins_prepare(void);
/* Prints why this binary was refused, if that has not been said. */
void complain(void);
/* These call cudart's own. */
void cudart_register(void **handle, const struct rdclink_host_symbol *symbol);
void cudart_register_managed(const uintptr_t *words);
char cudart_init_module(void **handle);
/* Leaves no error behind. */
enum rdclink_lookup cudart_locate(const void *host, struct rdclink_location *location);

/* managed.c */
char managed_init_module(void **handle);
void managed_register(const uintptr_t *words);
/* Call without the lock. */
void managed_fill_in(struct rdclink_link *link);

/* routes.c */
extern const struct rdclink_routes own_routes;

/* late.c */
struct rdclink_late *late_create(const struct rdclink_late_plan *plan);
/* Gives a CUmodule of the link's code and this, in the current context. Returns a CUresult. */
int late_load_guest(struct rdclink_late *late, const void *code, size_t size, void **module);
/* A variable of this handle's link. */
enum rdclink_lookup handle_locate(void **handle, bool lasting, const char *name, size_t size,
                                  struct rdclink_location *location);

/* driver.c */
/* Of the current context, which it starts if need be. Never the same for two. 0 if there is none.
 */
uint64_t driver_context_id(void);
/* Never the same for two allocations. 0 if there is none at this address. */
uint64_t driver_buffer_id(const void *address);
/* A fatbin of the sources and the guest, if any, linked for the current GPU, from malloc; NULL
 * after a message. */
uint8_t *driver_link(const struct rdclink_late_plan *plan, const void *guest, size_t guest_size);
/* Loads it as a CUmodule, with the addresses of its undefined variables. Returns a CUresult. */
int driver_load(const uint8_t *fatbin, const char **names, void **addresses, size_t count,
                void **module);
/* The symbol of a variable in that fatbin, or NULL. */
Elf64_Sym *linked_variable(uint8_t *fatbin, const char *name);

/* message.c */
void message_planner(const struct rdclink_state_v2 *planner);
void message_joined(const struct node *member);
/* A reason why an image is not used, subject to RDCLINK_STALE. */
void message_stale(const char *format, ...) __attribute__((format(printf, 1, 2)));
void message_print(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
