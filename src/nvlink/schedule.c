#include "nvlink/schedule.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/job.h"
#include "base/slots.h"
#include "nvlink/cache_key.h"

enum stage { STAGE_NEW, STAGE_WAITING, STAGE_FIRST_TOOL, STAGE_FATBINARY, STAGE_DONE };

struct task {
  struct nvlink_job *job;
  job_sequel *sequel;
  void *owner;
  size_t number;
  enum stage stage;
  struct job tool;
  int64_t memory;
  double start;
};

struct schedule {
  struct context *context;
  ARRAY(struct task *) tasks;
  job_list running;
  struct slots *slots;  /* NULL until a tool must run */
  struct cache *filled; /* NULL until an entry is stored */
  bool unsorted, wants_slot, wants_claim, progress_shown;
};

bool nvlink_job_failure_is_lasting(const struct nvlink_job *job) {
  return strstr(job->messages, "Undefined reference to") ||
         strstr(job->messages, "too much global constant data");
}

bool nvlink_job_failure_is_in_code(const struct nvlink_job *job) {
  return nvlink_job_failure_is_lasting(job) || strstr(job->messages, "nvlink error") ||
         strstr(job->messages, "newer than toolkit");
}

bool nvlink_job_load(struct context *context, struct nvlink_job *job) {
  struct cache_entry entry;
  if (!job->settings->cache) return false;
  if (!job->key) job->key = cache_key(context->arena, job);
  if (!cache_load(job->settings->cache, job->key, &entry)) return false;
  job->messages = text_copy(context->arena, entry.messages.data, entry.messages.size);
  job->entry = entry.code;
  if (entry.failed) job->failure = "nvlink failed";
  if (job->settings->explain_cache)
    cache_key_explain(context, job, true);
  else if (context->verbose)
    fprintf(stderr, "rdclink: %s comes from the cache\n",
            text_printable(context->arena, job->label));
  return true;
}

void schedule_store(struct schedule *schedule, const struct nvlink_job *job) {
  if (!job->settings->cache) return;
  schedule->filled = job->settings->cache;
  cache_store(job->settings->cache,
              &(struct cache_entry){bytes_of_text(job->key), bytes_of_text(job->messages),
                                    job->entry, job->failure != NULL});
}

struct schedule *schedule_create(struct context *context) {
  struct schedule *schedule = NEW(context->arena, struct schedule);
  schedule->context = context;
  return schedule;
}

void schedule_add(struct schedule *schedule, struct nvlink_job *job, job_sequel *sequel,
                  void *owner) {
  struct arena *arena = schedule->context->arena;
  struct task *task = NEW(arena, struct task);
  *task = (struct task){.job = job,
                        .sequel = sequel,
                        .owner = owner,
                        .number = schedule->tasks.count,
                        .memory = nvlink_job_memory(job)};
  job->folder = text_format(arena, "job-%zu", task->number);
  PUSH(arena, schedule->tasks, task);
  schedule->unsorted = true;
}

void schedule_drop(struct schedule *schedule, const void *owner) {
  EACH (task, schedule->tasks)
    if ((*task)->owner == owner && (*task)->stage <= STAGE_WAITING) (*task)->stage = STAGE_DONE;
}

/* Jobs that lead to others come first. The newest architectures and the largest inputs take
 * longest. The parts of one file all read that file, so only their work tells them apart. */
static int compare_urgency(const void *left, const void *right) {
  const struct task *a = *(struct task *const *)left, *b = *(struct task *const *)right;
  const int64_t differences[] = {(b->job->kind == JOB_OPTIMIZE) - (a->job->kind == JOB_OPTIMIZE),
                                 (int64_t)b->job->arch.number - a->job->arch.number,
                                 b->job->work - a->job->work, b->memory - a->memory,
                                 (int64_t)a->number - (int64_t)b->number};
  for (size_t i = 0; i < COUNT_OF(differences); i++)
    if (differences[i]) return differences[i] < 0 ? -1 : 1;
  return 0;
}

static void clear_progress(struct schedule *schedule) {
  if (schedule->progress_shown) fputs("\r\033[K", stderr);
  schedule->progress_shown = false;
}

static void show_progress(struct schedule *schedule, double seconds) {
  if (seconds < 1 || !isatty(STDERR_FILENO)) return;
  size_t all[JOB_ASSEMBLE + 1] = {0}, done[JOB_ASSEMBLE + 1] = {0};
  EACH (task, schedule->tasks) {
    all[(*task)->job->kind]++;
    done[(*task)->job->kind] += (*task)->stage == STAGE_DONE;
  }
  if (all[JOB_OPTIMIZE])
    fprintf(stderr,
            "\r\033[Krdclink: device LTO: %zu of %zu optimized, %zu of %zu compiled, %.0f s",
            done[JOB_OPTIMIZE], all[JOB_OPTIMIZE], done[JOB_ASSEMBLE], all[JOB_ASSEMBLE], seconds);
  else
    fprintf(stderr, "\r\033[Krdclink: linking %zu modules: %zu of %zu architectures done, %.0f s",
            schedule->tasks.items[0]->job->modules.count, done[JOB_LINK], all[JOB_LINK], seconds);
  schedule->progress_shown = true;
}

static void complete(struct schedule *schedule, struct task *task) {
  task->stage = STAGE_DONE;
  if (task->sequel) task->sequel(schedule, task->job, task->owner);
}

static bool take_from_cache(struct schedule *schedule, struct task *task) {
  if (schedule->context->verbose || task->job->settings->explain_cache) clear_progress(schedule);
  if (!nvlink_job_load(schedule->context, task->job)) return false;
  complete(schedule, task);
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

static void start_job(struct schedule *schedule, struct task *task) {
  struct context *context = schedule->context;
  const struct nvlink_settings *settings = task->job->settings;
  if (settings->cache) cache_count_miss(settings->cache);
  if (settings->cache && settings->explain_cache) cache_key_explain(context, task->job, false);
  task->stage = STAGE_DONE;
  task->start = clock_seconds();
  if (nvlink_job_prepare(context, task->job))
    start_tool(schedule, task, STAGE_FIRST_TOOL,
               nvlink_job_link_command(context->arena, task->job));
}

static void try_to_start(struct schedule *schedule, struct task *task) {
  struct cache *cache = task->job->settings->cache;
  if (task->stage == STAGE_NEW && take_from_cache(schedule, task)) return;
  task->stage = STAGE_WAITING;
  if (schedule->wants_slot) return;
  const char *key = task->job->key;
  if (cache && !cache_claim(cache, key)) {
    schedule->wants_claim = true;
    return;
  }
  if (!schedule->slots)
    schedule->slots = slots_open(schedule->context->arena, task->job->settings->options->threads);
  /* The last holder of the claim may have finished since the first look. */
  if (cache && take_from_cache(schedule, task)) {
    cache_release(cache, key);
  } else if (slots_take(schedule->slots, task->memory)) {
    start_job(schedule, task);
  } else {
    schedule->wants_slot = true;
    if (cache) cache_release(cache, key);
  }
}

static void finish(struct schedule *schedule, struct task *task) {
  struct nvlink_job *job = task->job;
  struct cache *cache = job->settings->cache;
  job->seconds = clock_seconds() - task->start;
  if (job->failure ? !task->tool.signal && nvlink_job_failure_is_lasting(job)
                   : !nvlink_job_may_be_cut_off(job))
    schedule_store(schedule, job);
  if (cache) cache_release(cache, job->key);
  slots_give_back(schedule->slots, task->memory);
  complete(schedule, task);
}

static void tool_ended(struct schedule *schedule, struct task *task) {
  struct context *context = schedule->context;
  struct nvlink_job *job = task->job;
  const char *tool = task->stage == STAGE_FATBINARY ? "fatbinary"
                     : job->kind == JOB_ASSEMBLE    ? "ptxas"
                                                    : "nvlink";
  job->messages =
      text_format(context->arena, "%s%s", job->messages, buffer_text(&task->tool.output));
  if (task->tool.status) {
    job->failure =
        text_format(context->arena, "%s %s", tool, job_ending(context->arena, &task->tool));
  } else {
    const bool needs_fatbinary = task->stage == STAGE_FIRST_TOOL && job->kind == JOB_LINK;
    problem failure =
        needs_fatbinary ? nvlink_job_check_cubin(context, job) : nvlink_job_collect(context, job);
    if (needs_fatbinary && !failure) {
      start_tool(schedule, task, STAGE_FATBINARY,
                 nvlink_job_fatbinary_command(context->arena, job));
      return;
    }
    if (failure)
      job->failure =
          text_format(context->arena, "the output of %s is unusable (%s)", tool, failure);
  }
  finish(schedule, task);
}

/* Sequels add tasks as the loops run. */
static void start_jobs(struct schedule *schedule) {
  schedule->wants_slot = schedule->wants_claim = false;
  if (schedule->unsorted) SORT(schedule->tasks, compare_urgency);
  schedule->unsorted = false;
  for (size_t i = 0; i < schedule->tasks.count && !schedule->context->errors; i++)
    if (schedule->tasks.items[i]->stage <= STAGE_WAITING)
      try_to_start(schedule, schedule->tasks.items[i]);
}

/* Returns whether anything is left to wait for. */
static bool advance(struct schedule *schedule) {
  for (size_t i = 0; i < schedule->tasks.count; i++) {
    struct task *task = schedule->tasks.items[i];
    if ((task->stage == STAGE_FIRST_TOOL || task->stage == STAGE_FATBINARY) && !task->tool.process)
      tool_ended(schedule, task);
  }
  start_jobs(schedule);
  schedule->running.count = 0;
  EACH (task, schedule->tasks)
    if ((*task)->tool.process) PUSH(schedule->context->arena, schedule->running, &(*task)->tool);
  return schedule->running.count || schedule->wants_claim;
}

bool schedule_run(struct schedule *schedule) {
  enum { RETRY_MS = 20, PROGRESS_MS = 250 };
  const double start = clock_seconds();
  while (!interrupt_signal() && advance(schedule)) {
    show_progress(schedule, clock_seconds() - start);
    jobs_wait(schedule->context, schedule->running,
              schedule->wants_slot || schedule->wants_claim ? RETRY_MS : PROGRESS_MS);
  }
  interrupt_stop_children();
  clear_progress(schedule);
  if (schedule->filled) cache_trim(schedule->filled);
  return !schedule->context->errors && !interrupt_signal();
}
