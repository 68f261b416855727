#include "doctor/machine.h"

#include <string.h>

#include "base/file.h"
#include "doctor/recipes.h"

/* The driver numbers only the GPUs that the user's own setting shows, in its order. */
static const char *selector_of(struct arena *arena, size_t index) {
  const char *visible = setting("CUDA_VISIBLE_DEVICES");
  const string_list selectors = visible ? text_split(arena, visible, ',') : (string_list){0};
  return index < selectors.count ? selectors.items[index] : text_format(arena, "%zu", index);
}

/* `description` is "sm_90 NVIDIA H100". */
static void add_gpu(struct arena *arena, struct machine *machine, const char *description) {
  const char *space = strchr(description, ' ');
  struct gpu gpu = {.selector = selector_of(arena, machine->gpus.count)};
  enum code_kind kind;
  if (!space) return;
  gpu.name = space + 1;
  if (arch_parse(text_copy(arena, description, (size_t)(space - description)), &kind, &gpu.arch))
    PUSH(arena, machine->gpus, gpu);
}

static bool ask_driver(struct context *context, struct machine *machine, unsigned time_limit) {
  struct arena *arena = context->arena;
  struct task *build = recipe_for_gpu_list(context);
  struct task ask = {.name = "the question to the driver", .time_limit = time_limit};
  PUSH(arena, ask.job.command, scratch_path(context, build->name));
  PUSH(arena, ask.needs, build);
  struct task *both[] = {build, &ask};
  if (!tasks_run(context, (task_list){both, COUNT_OF(both), 0})) return false;
  if (build->state != TASK_SUCCEEDED) {
    diag_error(context, "cannot build the proofs: %s %s", build->job.command.items[0],
               task_ending(arena, build));
    EACH (line, task_output(arena, build)) diag_detail(context, "%s", *line);
    diag_hint(context, "name the host compiler with CXX");
    return false;
  }
  EACH (line, task_output(arena, &ask)) {
    const char *rest;
    if ((rest = text_after(*line, "cuda "))) machine->driver_cuda = rest;
    if ((rest = text_after(*line, "release "))) machine->driver_release = rest;
    if ((rest = text_after(*line, "gpu ")) && ask.state == TASK_SUCCEEDED)
      add_gpu(arena, machine, rest);
  }
  if (!machine->gpus.count) machine->no_gpus = task_last_words(arena, &ask);
  return true;
}

/* Images hold only machine code, so a GPU that would get by on PTX would not test them. */
static bool choose_archs(struct context *context, struct machine *machine) {
  struct arena *arena = context->arena;
  arch_list known = {0};
  if (!toolkit_expand_archs(context, machine->toolkit, "all", &known)) return false;
  EACH (gpu, machine->gpus) {
    const struct arch *newest = NULL;
    EACH (arch, known)
      if (arch_serves(CODE_SASS, *arch, gpu->arch)) newest = arch;
    if (newest)
      arch_list_add(arena, &machine->archs, *newest);
    else
      gpu->unserved = text_format(arena, "CUDA %s has no machine code for %s",
                                  machine->toolkit_release, arch_text(arena, CODE_SASS, gpu->arch));
  }
  if (!machine->archs.count) arch_list_add(arena, &machine->archs, known.items[known.count - 1]);
  return true;
}

const struct machine *machine_survey(struct context *context, const struct toolkit *toolkit,
                                     unsigned time_limit) {
  struct machine *machine = NEW(context->arena, struct machine);
  machine->toolkit = toolkit;
  machine->toolkit_release = toolkit_release(context, toolkit);
  return ask_driver(context, machine, time_limit) && choose_archs(context, machine) ? machine
                                                                                    : NULL;
}
