#include "nvlink/schedule.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/job.h"
#include "base/slots.h"
#include "nvlink/cache_key.h"

enum stage { STAGE_WAITING, STAGE_NVLINK, STAGE_FATBINARY, STAGE_DONE };

struct task {
  struct slice *slice;
  enum stage stage;
  struct job job;
  int64_t memory;
};

struct schedule {
  struct context *context;
  const struct recipe *recipe;
  VECTOR(struct task) tasks;
  job_list jobs;
  struct slots *slots; /* NULL until a tool must run */
  bool wants_slot, wants_claim, progress_shown;
};

bool slice_failure_is_lasting(const struct slice *slice) {
  return strstr(slice->messages, "Undefined reference to") ||
         strstr(slice->messages, "too much global constant data");
}

static void clear_progress(struct schedule *schedule) {
  if (schedule->progress_shown) fputs("\r\033[K", stderr);
  schedule->progress_shown = false;
}

static void show_progress(struct schedule *schedule, double seconds) {
  if (seconds < 1 || !isatty(STDERR_FILENO)) return;
  size_t done = 0;
  FOR_EACH (task, schedule->tasks) done += task->stage == STAGE_DONE;
  fprintf(stderr, "\r\033[Krdclink: linking %zu modules: %zu of %zu architectures done, %.0f s",
          schedule->recipe->selection->linked.count, done, schedule->tasks.count, seconds);
  schedule->progress_shown = true;
}

static bool take_from_cache(struct schedule *schedule, struct task *task) {
  struct cache_entry entry;
  if (!cache_load(schedule->recipe->cache, task->slice->key, &entry)) return false;
  task->slice->messages =
      text_copy(schedule->context->arena, entry.messages.data, entry.messages.size);
  task->slice->entry = entry.code;
  if (entry.failed) task->slice->failure = "nvlink failed";
  task->stage = STAGE_DONE;
  clear_progress(schedule);
  if (schedule->recipe->request->explain_cache)
    cache_key_explain(schedule->context, schedule->recipe, task->slice, true);
  else if (schedule->context->verbose)
    fprintf(stderr, "rdclink: %s comes from the cache\n", task->slice->name);
  return true;
}

static void start_tool(struct schedule *schedule, struct task *task, enum stage stage,
                       string_list command) {
  struct context *context = schedule->context;
  clear_progress(schedule);
  if (context->verbose) command_print(context, command);
  task->job = (struct job){.command = command, .folder = context->scratch, .large_heap = true};
  task->stage = job_start(context, &task->job) ? stage : STAGE_DONE;
}

static void start_link(struct schedule *schedule, struct task *task) {
  struct context *context = schedule->context;
  const struct recipe *recipe = schedule->recipe;
  if (recipe->cache) cache_count_miss(recipe->cache);
  if (recipe->cache && recipe->request->explain_cache)
    cache_key_explain(context, recipe, task->slice, false);
  task->stage = STAGE_DONE;
  if (recipe_prepare(context, recipe) && slice_prepare(context, recipe, task->slice))
    start_tool(schedule, task, STAGE_NVLINK,
               slice_nvlink_command(context->arena, recipe, task->slice));
}

static void try_to_start(struct schedule *schedule, struct task *task) {
  struct cache *cache = schedule->recipe->cache;
  const char *key = task->slice->key;
  if (cache && take_from_cache(schedule, task)) return;
  if (cache && !cache_claim(cache, key)) {
    schedule->wants_claim = true;
    return;
  }
  if (!schedule->slots)
    schedule->slots =
        slots_open(schedule->context->arena, schedule->recipe->request->device.threads);
  if (!task->memory) task->memory = slice_memory(schedule->recipe, task->slice);
  /* The last holder of the claim may have finished since the first look. */
  if (cache && take_from_cache(schedule, task)) {
    cache_release(cache, key);
  } else if (slots_take(schedule->slots, task->memory)) {
    start_link(schedule, task);
  } else {
    schedule->wants_slot = true;
    if (cache) cache_release(cache, key);
  }
}

static void finish(struct schedule *schedule, struct task *task) {
  struct cache *cache = schedule->recipe->cache;
  const struct slice *slice = task->slice;
  const bool lasting = !slice->failure || (!task->job.signal && slice_failure_is_lasting(slice));
  if (cache && lasting)
    cache_store(cache,
                &(struct cache_entry){bytes_of_text(slice->key), bytes_of_text(slice->messages),
                                      slice->entry, slice->failure != NULL});
  if (cache) cache_release(cache, slice->key);
  slots_give_back(schedule->slots, task->memory);
  task->stage = STAGE_DONE;
}

static void tool_ended(struct schedule *schedule, struct task *task) {
  struct context *context = schedule->context;
  struct slice *slice = task->slice;
  const bool linked = task->stage == STAGE_NVLINK;
  slice->messages =
      text_format(context->arena, "%s%s", slice->messages, buffer_text(&task->job.output));
  if (task->job.status) {
    slice->failure = text_format(context->arena, "%s %s", linked ? "nvlink" : "fatbinary",
                                 job_ending(context->arena, &task->job));
  } else if (linked) {
    start_tool(schedule, task, STAGE_FATBINARY,
               slice_fatbinary_command(context->arena, schedule->recipe, slice));
    return;
  } else {
    problem failure = slice_collect(context, slice);
    if (failure)
      slice->failure =
          text_format(context->arena, "the output of fatbinary is unusable (%s)", failure);
  }
  finish(schedule, task);
}

/* Returns whether anything is left to wait for. */
static bool advance(struct schedule *schedule) {
  schedule->wants_slot = schedule->wants_claim = false;
  FOR_EACH (task, schedule->tasks)
    if ((task->stage == STAGE_NVLINK || task->stage == STAGE_FATBINARY) && !task->job.process)
      tool_ended(schedule, task);
  bool busy = false;
  FOR_EACH (task, schedule->tasks) {
    if (task->stage == STAGE_WAITING && !schedule->context->errors) try_to_start(schedule, task);
    busy |= task->job.process != 0;
  }
  return busy || schedule->wants_claim;
}

bool slices_run(struct context *context, const struct recipe *recipe, slice_list slices) {
  enum { RETRY_MS = 20, PROGRESS_MS = 250 };
  struct arena *arena = context->arena;
  struct schedule schedule = {.context = context, .recipe = recipe};
  const char *common = recipe->cache ? cache_key_common(arena, recipe) : NULL;
  /* The newest architectures take longest, so they start first. */
  for (size_t i = slices.count; i--;) {
    struct slice *slice = &slices.items[i];
    if (common) slice->key = cache_key(arena, recipe, common, slice);
    PUSH(arena, schedule.tasks, (struct task){.slice = slice});
  }
  FOR_EACH (task, schedule.tasks) PUSH(arena, schedule.jobs, &task->job);
  const double start = clock_seconds();
  while (!interrupt_signal() && advance(&schedule)) {
    show_progress(&schedule, clock_seconds() - start);
    jobs_wait(context, schedule.jobs,
              schedule.wants_slot || schedule.wants_claim ? RETRY_MS : PROGRESS_MS);
  }
  interrupt_stop_children();
  clear_progress(&schedule);
  return !context->errors && !interrupt_signal();
}
