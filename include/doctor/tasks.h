/* Commands that depend on each other, run side by side in the scratch folder. */
#pragma once

#include "base/job.h"

enum task_state {
  TASK_WAITING,
  TASK_RUNNING,
  TASK_SUCCEEDED,
  TASK_FAILED,
  TASK_TIMED_OUT,
  TASK_BLOCKED, /* it never ran, since one that it needs did not succeed */
};

typedef ARRAY(struct task *) task_list;

struct task {
  const char *name;
  struct job job;
  task_list needs;          /* these must succeed first */
  const struct task *after; /* this must end first, in any way; or NULL */
  unsigned time_limit;      /* in seconds; 0 for none */
  enum task_state state;
  double deadline;
};

/* Each task comes later in the list than those it waits for. False after an interrupt. */
bool tasks_run(struct context *context, task_list tasks);
/* NULL if none has that name. */
struct task *tasks_find(task_list tasks, const char *name);
/* The failed task that keeps this one from running, directly or not; or NULL. */
const struct task *task_obstacle(const struct task *task);
/* "exited with status 1", or "did not end within 20 s". */
const char *task_ending(struct arena *arena, const struct task *task);
/* The lines that it printed, but for empty ones. */
string_list task_output(struct arena *arena, const struct task *task);
/* The last of them. For a task that printed none or was killed, its name and its ending. */
const char *task_last_words(struct arena *arena, const struct task *task);
