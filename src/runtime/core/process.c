/* Each binary has its own copy of this code, and they export nothing. The first to start makes one
 * record for the process, and the others find it through the ELF notes of the loaded files. Its
 * lock guards every binary's state and link, and the planner's graph.
 *
 * A thread takes locks in this order:
 *
 *   1. the loader's, which dlopen holds while it runs initializers; and that of stderr
 *   2. the process's
 *   3. cudart's and the driver's, and that of dl_iterate_phdr
 *
 * So with the process's lock, nothing calls dlopen or dlsym, or prints. cudart breaks the order: at
 * the first launch of a load-time link it calls dlopen, holding its own lock. modules.c copes. */
#include "runtime/core/process.h"

#include <sched.h>
#include <unistd.h>

#include "plan/array.h"
#include "runtime/core/object.h"

static bool search_process(const struct object *object, void *result) {
  for (struct table_search search = {0}; table_search_note(&object->space, &search);) {
    const struct rdclink_state *state = search.version == 1 ? NULL : object_state(object, &search);
    if (!state || !state->process) continue;
    *(struct rdclink_process **)result = state->process;
    return true;
  }
  return false;
}

void process_join(void) {
  struct rdclink_process *process = rdclink_own_state.process;
  if (process) return;
  if (!objects_visit(search_process, (void *)&process)) {
    process = zeroed(1, sizeof *process);
    process->size = sizeof *process;
  }
  process_lock(process);
  if (!rdclink_own_state.process) process->users++;
  rdclink_own_state.process = process;
  process_unlock(process);
}

/* In a forked child, the thread that held the lock is gone, and what it was doing is half done. */
void process_lock(struct rdclink_process *process) {
  const int self = getpid();
  for (int holder; (holder = atomic_exchange(&process->lock, self));) {
    if (holder != self) {
      process->planner = NULL;
      return;
    }
    sched_yield();
  }
}

void process_unlock(struct rdclink_process *process) { atomic_store(&process->lock, 0); }

void process_leave(void) {
  struct rdclink_process *process = rdclink_own_state.process;
  rdclink_own_state.process = NULL;
  process->changes++;
  if (process->planner == &rdclink_own_state) process->planner = NULL;
  if (--process->users)
    process_unlock(process);
  else
    free(process);
}
