/* What the binaries of a process have in common. dlopen and dlclose already exclude each other. The
 * lock is for what they do not exclude: the start and the end of the program. */
#include <sched.h>
#include <unistd.h>

#include "runtime/runtime.h"

static int search_process(struct dl_phdr_info *info, size_t size, void *result) {
  (void)size;
  const struct object object = object_describe(info);
  for (struct table_search search = {0}; table_search_note(&object.space, &search);) {
    const struct rdclink_state_v2 *state =
        search.version == 1 ? NULL : (const void *)object_state(&object, &search);
    if (!state || !state->process) continue;
    *(struct rdclink_process **)result = state->process;
    return 1;
  }
  return 0;
}

struct rdclink_process *process_find(void) {
  struct rdclink_process *process = rdclink_own_state.process;
  if (process) return process;
  dl_iterate_phdr(search_process, (void *)&process);
  if (!process) {
    process = zeroed(1, sizeof *process);
    process->size = sizeof *process;
  }
  process_lock(process);
  if (!rdclink_own_state.process) process->users++;
  rdclink_own_state.process = process;
  process_unlock(process);
  return process;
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
  if (process->planner == &rdclink_own_state) {
    process->planner = NULL;
    survey_forget();
  }
  if (--process->users)
    process_unlock(process);
  else
    free(process);
}
