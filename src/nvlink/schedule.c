#include "nvlink/schedule.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/job.h"
#include "base/slots.h"
#include "nvlink/cache_key.h"

enum stage { STAGE_WAITING, STAGE_NVLINK, STAGE_FATBINARY, STAGE_DONE };

struct task {
  struct nvlink_job *job;
  enum stage stage;
  struct job tool;
  int64_t memory;
};

struct schedule {
  struct context *context;
  VECTOR(struct task) tasks;
  job_list tools;
  struct slots *slots; /* NULL until a tool must run */
  bool wants_slot, wants_claim, progress_shown;
};

bool nvlink_job_failure_is_lasting(const struct nvlink_job *job) {
  return strstr(job->messages, "Undefined reference to") ||
         strstr(job->messages, "too much global constant data");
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
          schedule->tasks.items->job->modules.count, done, schedule->tasks.count, seconds);
  schedule->progress_shown = true;
}

static bool take_from_cache(struct schedule *schedule, struct task *task) {
  struct cache_entry entry;
  if (!cache_load(task->job->settings->cache, task->job->key, &entry)) return false;
  task->job->messages =
      text_copy(schedule->context->arena, entry.messages.data, entry.messages.size);
  task->job->entry = entry.code;
  if (entry.failed) task->job->failure = "nvlink failed";
  task->stage = STAGE_DONE;
  clear_progress(schedule);
  if (task->job->settings->explain_cache)
    cache_key_explain(schedule->context, task->job, true);
  else if (schedule->context->verbose)
    fprintf(stderr, "rdclink: %s comes from the cache\n", task->job->name);
  return true;
}

static void start_tool(struct schedule *schedule, struct task *task, enum stage stage,
                       string_list command) {
  struct context *context = schedule->context;
  clear_progress(schedule);
  if (context->verbose) command_print(context, command);
  task->tool = (struct job){
      .command = command, .folder = scratch_path(context, task->job->folder), .large_heap = true};
  task->stage = job_start(context, &task->tool) ? stage : STAGE_DONE;
}

static void start_link(struct schedule *schedule, struct task *task) {
  struct context *context = schedule->context;
  const struct nvlink_settings *settings = task->job->settings;
  if (settings->cache) cache_count_miss(settings->cache);
  if (settings->cache && settings->explain_cache) cache_key_explain(context, task->job, false);
  task->stage = STAGE_DONE;
  if (nvlink_job_prepare(context, task->job))
    start_tool(schedule, task, STAGE_NVLINK, nvlink_job_link_command(context->arena, task->job));
}

static void try_to_start(struct schedule *schedule, struct task *task) {
  struct cache *cache = task->job->settings->cache;
  const char *key = task->job->key;
  if (cache && take_from_cache(schedule, task)) return;
  if (cache && !cache_claim(cache, key)) {
    schedule->wants_claim = true;
    return;
  }
  if (!schedule->slots)
    schedule->slots = slots_open(schedule->context->arena, task->job->settings->options->threads);
  if (!task->memory) task->memory = nvlink_job_memory(task->job);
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
  struct cache *cache = task->job->settings->cache;
  const struct nvlink_job *job = task->job;
  const bool lasting = !job->failure || (!task->tool.signal && nvlink_job_failure_is_lasting(job));
  if (cache && lasting)
    cache_store(cache, &(struct cache_entry){bytes_of_text(job->key), bytes_of_text(job->messages),
                                             job->entry, job->failure != NULL});
  if (cache) cache_release(cache, job->key);
  slots_give_back(schedule->slots, task->memory);
  task->stage = STAGE_DONE;
}

static void tool_ended(struct schedule *schedule, struct task *task) {
  struct context *context = schedule->context;
  struct nvlink_job *job = task->job;
  const bool linked = task->stage == STAGE_NVLINK;
  job->messages =
      text_format(context->arena, "%s%s", job->messages, buffer_text(&task->tool.output));
  if (task->tool.status) {
    job->failure = text_format(context->arena, "%s %s", linked ? "nvlink" : "fatbinary",
                               job_ending(context->arena, &task->tool));
  } else if (linked) {
    start_tool(schedule, task, STAGE_FATBINARY, nvlink_job_fatbinary_command(context->arena, job));
    return;
  } else {
    problem failure = nvlink_job_collect(context, job);
    if (failure)
      job->failure =
          text_format(context->arena, "the output of fatbinary is unusable (%s)", failure);
  }
  finish(schedule, task);
}

/* Returns whether anything is left to wait for. */
static bool advance(struct schedule *schedule) {
  schedule->wants_slot = schedule->wants_claim = false;
  FOR_EACH (task, schedule->tasks)
    if ((task->stage == STAGE_NVLINK || task->stage == STAGE_FATBINARY) && !task->tool.process)
      tool_ended(schedule, task);
  bool busy = false;
  FOR_EACH (task, schedule->tasks) {
    if (task->stage == STAGE_WAITING && !schedule->context->errors) try_to_start(schedule, task);
    busy |= task->tool.process != 0;
  }
  return busy || schedule->wants_claim;
}

bool nvlink_jobs_run(struct context *context, nvlink_job_list jobs) {
  enum { RETRY_MS = 20, PROGRESS_MS = 250 };
  struct arena *arena = context->arena;
  struct schedule schedule = {.context = context};

  /* The newest architectures take longest, so they start first. */
  for (size_t i = jobs.count; i--;) {
    struct nvlink_job *job = &jobs.items[i];
    job->folder = text_format(arena, "job-%zu", i);
    if (job->settings->cache) job->key = cache_key(arena, job);
    PUSH(arena, schedule.tasks, (struct task){.job = job});
  }
  FOR_EACH (task, schedule.tasks) PUSH(arena, schedule.tools, &task->tool);
  const double start = clock_seconds();
  while (!interrupt_signal() && advance(&schedule)) {
    show_progress(&schedule, clock_seconds() - start);
    jobs_wait(context, schedule.tools,
              schedule.wants_slot || schedule.wants_claim ? RETRY_MS : PROGRESS_MS);
  }
  interrupt_stop_children();
  clear_progress(&schedule);
  return !context->errors && !interrupt_signal();
}
