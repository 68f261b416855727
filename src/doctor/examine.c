#include "doctor/examine.h"

#include "base/file.h"
#include "doctor/recipes.h"
#include "programs/status.h"

const char *verdict_name(enum verdict verdict) {
  static const char *const names[VERDICT_COUNT] = {"passed", "failed", "not tried"};
  return names[verdict];
}

/* It needs its program, and the libraries that it opens. */
static struct task *task_of(struct context *context, const struct proof *proof, task_list build) {
  struct arena *arena = context->arena;
  struct task *task = NEW(arena, struct task);
  const string_list words = text_split(arena, proof->command, ' ');
  *task = (struct task){.name = proof->name, .job.command = words};
  PUSH(arena, task->needs, tasks_find(build, words.items[0]));
  EACH (word, words)
    if (**word == '+') PUSH(arena, task->needs, tasks_find(build, *word + 1));
  if (proof->also_needs) PUSH(arena, task->needs, tasks_find(build, proof->also_needs));
  words.items[0] = scratch_path(context, words.items[0]);
  /* A failure then shows each binary's link, and an image cannot quietly give way to the driver. */
  LIST_ADD(arena, task->job.settings, "RDCLINK_DEBUG=1", "RDCLINK_STALE=fatal",
           proof->loads_eagerly ? "CUDA_MODULE_LOADING=EAGER" : "CUDA_MODULE_LOADING=LAZY");
  return task;
}

static void judge(struct arena *arena, const struct examination *result, const struct task *task,
                  struct trial *trial) {
  const struct task *obstacle = task_obstacle(task);
  trial->output = task_output(arena, task);
  if (obstacle && tasks_find(result->build, obstacle->name)) {
    trial->verdict = VERDICT_FAILED;
    trial->cause =
        text_format(arena, "the build of %s %s", obstacle->name, task_ending(arena, obstacle));
    trial->output = task_output(arena, obstacle);
  } else if (obstacle) {
    trial->verdict = VERDICT_NOT_TRIED;
    trial->cause = "the stock program did not run";
  } else if (task->state == TASK_WAITING) {
    trial->verdict = VERDICT_NOT_TRIED;
    trial->cause = trial->gpu ? trial->gpu->unserved : result->machine->no_gpus;
  } else if (task->state == TASK_SUCCEEDED) {
    trial->verdict = VERDICT_PASSED;
  } else if (task->job.status == STATUS_NOT_TRIED) {
    trial->verdict = VERDICT_NOT_TRIED;
    trial->cause = task_last_words(arena, task);
  } else {
    trial->verdict = VERDICT_FAILED;
    trial->cause = text_format(arena, "the proof %s", task_ending(arena, task));
    trial->advice = trial->proof->advice;
  }
}

/* `tasks` has one for each proof. They take turns, since a GPU may admit only one process. */
static void assign_to_gpu(struct arena *arena, struct task **tasks, const struct gpu *gpu,
                          unsigned time_limit) {
  for (size_t i = 0; i < proof_count; i++) {
    tasks[i]->time_limit = time_limit;
    PUSH(arena, tasks[i]->job.settings,
         text_format(arena, "CUDA_VISIBLE_DEVICES=%s", gpu->selector));
    if (!i) continue;
    PUSH(arena, tasks[i]->needs, tasks[0]);
    tasks[i]->after = tasks[i - 1];
  }
}

const struct examination *examine(struct context *context, const struct machine *machine,
                                  unsigned time_limit) {
  struct arena *arena = context->arena;
  struct examination *result = NEW(arena, struct examination);
  result->machine = machine;
  result->build = recipes_for_proofs(context, machine->toolkit, machine->archs);
  if (!tasks_run(context, result->build)) return NULL;

  task_list all = {0}, runnable = {0};
  /* Without a GPU each proof still gets a verdict, since its build can fail. */
  for (size_t index = 0; index < machine->gpus.count || !index; index++) {
    const struct gpu *gpu = machine->gpus.count ? &machine->gpus.items[index] : NULL;
    const size_t first = all.count;
    for (size_t i = 0; i < proof_count; i++) {
      PUSH(arena, result->trials, (struct trial){.proof = &proofs[i], .gpu = gpu});
      PUSH(arena, all, task_of(context, &proofs[i], result->build));
    }
    if (!gpu || gpu->unserved) continue;
    assign_to_gpu(arena, all.items + first, gpu, time_limit);
    for (size_t i = first; i < all.count; i++) PUSH(arena, runnable, all.items[i]);
  }
  if (!tasks_run(context, runnable)) return NULL;

  for (size_t i = 0; i < all.count; i++) {
    judge(arena, result, all.items[i], &result->trials.items[i]);
    result->counts[result->trials.items[i].verdict]++;
  }
  return result;
}
