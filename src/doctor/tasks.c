#include "doctor/tasks.h"

#include <signal.h>

#include "base/interrupt.h"
#include "base/slots.h"

enum { POLL_MS = 100 };

static bool has_ended(const struct task *task) {
  return task->state != TASK_WAITING && task->state != TASK_RUNNING;
}

static bool is_ready(const struct task *task) {
  EACH (need, task->needs)
    if (!has_ended(*need)) return false;
  return !task->after || has_ended(task->after);
}

const struct task *task_obstacle(const struct task *task) {
  EACH (need, task->needs) {
    if ((*need)->state == TASK_BLOCKED) return task_obstacle(*need);
    if ((*need)->state != TASK_SUCCEEDED) return *need;
  }
  return NULL;
}

static void start_if_possible(struct context *context, struct slots *slots, struct task *task) {
  if (!is_ready(task)) return;
  if (task_obstacle(task)) {
    task->state = TASK_BLOCKED;
    return;
  }
  if (!slots_take(slots, 0)) return;
  task->job.folder = context->scratch;
  /* What a compiler leaves behind when it is interrupted then goes with the scratch folder. */
  PUSH(context->arena, task->job.settings, "TMPDIR=.");
  task->deadline = clock_seconds() + task->time_limit;
  task->state = TASK_RUNNING;
  if (job_start(context, &task->job)) return;
  task->state = TASK_FAILED;
  slots_give_back(slots, 0);
}

static void watch(struct slots *slots, struct task *task) {
  const bool is_late = task->time_limit && clock_seconds() > task->deadline;
  if (task->job.process) {
    /* A process that waits for a kernel may never look at a gentler signal. */
    if (is_late) kill(task->job.process, SIGKILL);
    return;
  }
  slots_give_back(slots, 0);
  if (is_late && task->job.signal == SIGKILL)
    task->state = TASK_TIMED_OUT;
  else
    task->state = task->job.status ? TASK_FAILED : TASK_SUCCEEDED;
}

bool tasks_run(struct context *context, task_list tasks) {
  struct slots *slots = slots_open(context->arena, 0);
  job_list jobs = {0};
  EACH (task, tasks) PUSH(context->arena, jobs, &(*task)->job);
  while (!interrupt_signal()) {
    EACH (task, tasks)
      if ((*task)->state == TASK_RUNNING) watch(slots, *task);
    EACH (task, tasks)
      if ((*task)->state == TASK_WAITING) start_if_possible(context, slots, *task);
    if (!slots->running) break;
    jobs_wait(context, jobs, POLL_MS);
  }
  interrupt_stop_children();
  return !interrupt_signal();
}

struct task *tasks_find(task_list tasks, const char *name) {
  EACH (task, tasks)
    if (text_equal((*task)->name, name)) return *task;
  return NULL;
}

const char *task_ending(struct arena *arena, const struct task *task) {
  if (task->state != TASK_TIMED_OUT) return job_ending(arena, &task->job);
  return text_format(arena, "did not end within %u s", task->time_limit);
}

string_list task_output(struct arena *arena, const struct task *task) {
  string_list lines = {0};
  EACH (line, text_split(arena, buffer_text(&task->job.output), '\n'))
    if (**line) PUSH(arena, lines, text_printable(arena, *line));
  return lines;
}

const char *task_last_words(struct arena *arena, const struct task *task) {
  const string_list lines = task_output(arena, task);
  if (lines.count && !task->job.signal) return lines.items[lines.count - 1];
  return text_format(arena, "%s %s", task->name, task_ending(arena, task));
}
