#include <jansson.h>
#include <stdio.h>

#include "doctor/print.h"

/* JSON cannot hold bytes that are not UTF-8, and a path may have some. */
static json_t *texts(struct arena *arena, string_list values) {
  json_t *array = json_array();
  EACH (value, values) json_array_append_new(array, json_string(text_printable(arena, *value)));
  return array;
}

static json_t *describe_trial(struct arena *arena, const struct machine *machine,
                              const struct trial *trial) {
  json_t *gpu = trial->gpu ? json_integer(trial->gpu - machine->gpus.items) : json_null();
  return json_pack("{ss ss so ss ss? ss? so}", "name", trial->proof->name, "claim",
                   trial->proof->claim, "gpu", gpu, "result", verdict_name(trial->verdict), "cause",
                   trial->cause, "hint", trial->advice, "output", texts(arena, trial->output));
}

static json_t *describe_build_step(struct arena *arena, const struct task *task) {
  json_t *status = task->state == TASK_BLOCKED ? json_null() : json_integer(task->job.status);
  return json_pack("{ss so so so}", "file", task->name, "command", texts(arena, task->job.command),
                   "status", status, "output", texts(arena, task_output(arena, task)));
}

void examination_print_json(struct arena *arena, const struct examination *examination) {
  const struct machine *machine = examination->machine;
  json_t *gpus = json_array(), *trials = json_array(), *build = json_array();
  EACH (gpu, machine->gpus)
    json_array_append_new(gpus, json_pack("{ss ss}", "name", gpu->name, "architecture",
                                          arch_text(arena, CODE_SASS, gpu->arch)));
  EACH (trial, examination->trials)
    json_array_append_new(trials, describe_trial(arena, machine, trial));
  EACH (task, examination->build) json_array_append_new(build, describe_build_step(arena, *task));
  json_t *toolkit = json_pack("{ss ss}", "release", machine->toolkit_release, "nvcc",
                              text_printable(arena, machine->toolkit->nvcc));
  json_t *driver =
      json_pack("{ss? ss?}", "release", machine->driver_release, "cuda", machine->driver_cuda);
  json_t *report =
      json_pack("{si ss so so so so so}", "version", 1, "rdclink", RDCLINK_VERSION, "toolkit",
                toolkit, "driver", driver, "gpus", gpus, "proofs", trials, "build", build);
  json_dumpf(report, stdout, JSON_INDENT(2));
  putchar('\n');
  json_decref(report);
}
