#include "link/image.h"

#include "base/job.h"
#include "base/limits.h"
#include "lto/lto_link.h"
#include "nvlink/cache_key.h"
#include "nvlink/schedule.h"

static nvlink_job_list make_jobs(const struct link *link, const struct nvlink_settings *settings,
                                 arch_list archs) {
  struct arena *arena = link->context->arena;
  nvlink_job_list jobs = {0};
  FOR_EACH (arch, archs)
    PUSH(arena, jobs, nvlink_job_create(arena, settings, link->selection->linked, *arch));
  return jobs;
}

static bool has_flag(const struct request *request, const char *spellings) {
  FOR_EACH (flag, request->device.nvlink_flags)
    if (text_among(*flag, spellings)) return true;
  return false;
}

/* Code that the link cannot see may use any kernel or variable of a shared library. */
static bool is_open_to_others(const struct link *link) {
  return link->selection->shares ||
         (link->request->role->is_library && !link->request->role->is_plugin);
}

static bool make_settings(const struct link *link, struct nvlink_settings *settings) {
  struct context *context = link->context;
  const struct request *request = link->request;
  const struct selection *selection = link->selection;
  *settings = (struct nvlink_settings){.toolkit = link->toolkit,
                                       .options = &request->device,
                                       .machine = link->inputs->machine,
                                       .lto = selection->lto,
                                       .debug = selection->debug,
                                       .devrt = selection->devrt,
                                       .devrt_path = selection->devrt_path,
                                       .explain_cache = request->explain_cache};
  settings->prune =
      has_flag(request, "-use-host-info --use-host-info") ||
      (!is_open_to_others(link) && !has_flag(request, "-ignore-host-info --ignore-host-info"));
  if (!request->no_cache && cache_key_is_possible(context, settings))
    settings->cache = cache_open(context);
  if (selection->lto) settings->libnvvm = toolkit_libnvvm(context->arena, link->toolkit);
  if (settings->cache && !context->dry_run)
    settings->tools_key = cache_key_of_tools(context->arena, settings);
  if (!selection->lto || settings->libnvvm) return true;
  diag_error(context, "device LTO needs libnvvm.so, which the toolkit in %s lacks",
             link->toolkit->root);
  diag_hint(context, "install its libnvvm package, or compile without -dlto");
  return false;
}

static const struct nvlink_job *first_failed(nvlink_job_list jobs) {
  FOR_EACH (job, jobs)
    if (job->failure) return job;
  return NULL;
}

static const struct module *module_without_references(const struct selection *selection) {
  FOR_EACH (module, selection->linked)
    if (!(*module)->has_references) return *module;
  return NULL;
}

/* Dead code can fail a link that keeps everything, where nvcc's succeeds. */
static bool run_jobs(const struct link *link, struct nvlink_settings *settings, arch_list archs,
                     nvlink_job_list *jobs) {
  *jobs = make_jobs(link, settings, archs);
  if (!lto_links_run(link->context, *jobs)) return false;
  const struct nvlink_job *failed = first_failed(*jobs);
  if (!failed || settings->prune || !nvlink_job_failure_is_lasting(failed) ||
      module_without_references(link->selection) ||
      has_flag(link->request, "-ignore-host-info --ignore-host-info"))
    return true;
  settings->prune = true;
  *jobs = make_jobs(link, settings, archs);
  return lto_links_run(link->context, *jobs);
}

static string_list dropped_kernels(const struct link *link, const struct image *image) {
  struct arena *arena = link->context->arena;
  struct map kept = {0};
  struct fatbin linked;
  fatbin_join(arena, (bytes_list){image->entries.items, 1, 0}, &linked);
  const symbol_list symbols = fatbin_symbols(arena, &linked);
  FOR_EACH (symbol, symbols) map_add(arena, &kept, symbol->name, NULL);
  string_list dropped = {0};
  FOR_EACH (module, link->selection->linked) {
    const symbol_list own = module_symbols(*module);
    FOR_EACH (symbol, own)
      if (symbol->kind == SYMBOL_KERNEL && symbol_is_visible(symbol) &&
          map_add(arena, &kept, symbol->name, NULL))
        PUSH(arena, dropped, symbol->name);
  }
  return dropped;
}

static void warn_of_pruning(struct context *context, const struct image *image) {
  enum { MOST_SHOWN = 5 };
  diag_warning(
      context,
      "the image holds only what host code refers to, because unused device code does not link");
  for (size_t i = 0; i < image->dropped.count && i < MOST_SHOWN; i++)
    diag_detail(context, "dropped the kernel %s",
                symbol_demangle(context->arena, image->dropped.items[i]));
  diag_hint(context, "to see the fault, link with -Xnvlink -ignore-host-info");
}

static void print_commands(struct context *context, nvlink_job_list jobs) {
  FOR_EACH (job, jobs) {
    command_print(context, nvlink_job_link_command(context->arena, job));
    command_print(context, nvlink_job_fatbinary_command(context->arena, job));
  }
}

static void hint_at_missing_companion(const struct link *link,
                                      const struct nvlink_settings *settings,
                                      nvlink_job_list jobs) {
  const struct module *module = module_without_references(link->selection);
  const struct nvlink_job *failed = first_failed(jobs);
  if (failed && nvlink_job_failure_is_lasting(failed) && !settings->prune && module &&
      module->library)
    diag_hint(link->context, "unused code counts too, because %s has no companion",
              module->library->path);
}

const struct image *image_link(const struct link *link, arch_list archs) {
  struct context *context = link->context;
  struct image *image = NEW(context->arena, struct image);
  if (!link->selection->linked.count) return image;
  if (!archs.count) {
    /* Only the driver will link this, at run time, and it explains nothing. */
    explain_duplicates(link_evidence(link));
    explain_all_undefined(link_evidence(link));
    return context->errors ? NULL : image;
  }
  struct nvlink_settings settings;
  nvlink_job_list jobs;
  if (!make_settings(link, &settings)) return NULL;
  if (context->dry_run) {
    print_commands(context, make_jobs(link, &settings, archs));
    return image;
  }
  const bool chose_pruning = settings.prune;
  if (!run_jobs(link, &settings, archs, &jobs)) return NULL;
  explain_jobs(link_evidence(link), jobs);
  hint_at_missing_companion(link, &settings, jobs);
  uint64_t size = 0;
  FOR_EACH (job, jobs) {
    PUSH(context->arena, image->entries, job->entry);
    size += job->entry.size;
  }
  if (size > LIMIT_IMAGE_SIZE) {
    diag_error(context,
               "the image has %ju MiB, over the limit of %d MiB that host code can reach across",
               (uintmax_t)size >> 20, LIMIT_IMAGE_SIZE >> 20);
    diag_hint(context, "link for fewer architectures, or compress with -Xfatbin -compress-all");
  }
  if (context->errors) return NULL;
  image->pruned = settings.prune && is_open_to_others(link);
  if (image->pruned) image->dropped = dropped_kernels(link, image);
  if (image->pruned && !chose_pruning) warn_of_pruning(context, image);
  return image;
}

bool image_is_possible(const struct link *link, arch_list archs) {
  struct nvlink_settings settings;
  nvlink_job_list jobs;
  return link->context->dry_run || (make_settings(link, &settings) &&
                                    run_jobs(link, &settings, archs, &jobs) && !first_failed(jobs));
}
