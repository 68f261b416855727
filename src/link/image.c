#include "link/image.h"

#include "base/interrupt.h"
#include "base/job.h"
#include "base/limits.h"
#include "inputs/earlier_links.h"
#include "link/optional_lto.h"
#include "link/unfolding.h"
#include "link/wish.h"
#include "lto/lto_link.h"
#include "nvlink/cache_key.h"
#include "nvlink/schedule.h"

static nvlink_job_list make_jobs(const struct link *link, const struct nvlink_settings *settings,
                                 arch_list archs) {
  struct arena *arena = link->context->arena;
  nvlink_job_list jobs = {0};
  module_list modules = optional_lto_modules(link);
  if (settings->prune && image_keeps_variables(link))
    modules = unfolding_widen_references(arena, modules);
  EACH (arch, archs) PUSH(arena, jobs, nvlink_job_create(arena, settings, modules, *arch));
  KEEP(job, jobs, job->modules.count);
  return jobs;
}

static bool has_flag(const struct request *request, const char *spellings) {
  EACH (flag, request->device.nvlink_flags)
    if (text_among(*flag, spellings)) return true;
  return false;
}

/* A library that shares nothing yet must be no worse than nvcc's. One that shares may be opened
 * late, and is then bound to the statics in use. */
static enum statics statics_of(const struct link *link) {
  if (!link->request->role.is_library || !image_keeps_variables(link)) return STATICS_MAY_FOLD;
  if (!unfolding_may_meet_statics(link->selection->linked)) return STATICS_MAY_FOLD;
  return link->selection->shares ? STATICS_KEEP : STATICS_KEEP_IF_FREE;
}

static bool may_have_pointers(const struct selection *selection) {
  EACH (module, selection->linked) {
    const struct code *code = (*module)->lacks_pointers ? NULL : module_code(*module);
    if (code && (code->takes_addresses || code->calls_indirectly)) return true;
  }
  return selection->has_lto_only;
}

/* A link of LTO IR that has left libraries out must learn of its pointers: see attempts.c. */
static enum pointers pointers_of(const struct link *link) {
  const struct selection *selection = link->selection;
  const struct role role = link->request->role;
  if (!selection->lto || !may_have_pointers(selection)) return POINTERS_STAY_INSIDE;
  if (selection->shares) return POINTERS_CROSS;
  const bool must_learn =
      selection->has_lto_only && link->inputs->has_apart && !link->way.uses_pointers;
  return role_has_companion(role) || must_learn ? POINTERS_CROSS_IF_ONE_SIDED
                                                : POINTERS_STAY_INSIDE;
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
                                       .stays_plain = image_must_stay_plain(link),
                                       .statics = statics_of(link),
                                       .pointers = pointers_of(link),
                                       .devrt = selection->devrt,
                                       .devrt_path = selection->devrt_path,
                                       .explain_cache = request->explain_cache};
  settings->is_tentative =
      selection->has_lto_only && link->inputs->has_apart && !link->way.uses_all_code;
  const bool keeps_all =
      image_keeps_all(link) || has_flag(request, "-ignore-host-info --ignore-host-info");
  settings->prune =
      link->way.drops || !keeps_all || has_flag(request, "-use-host-info --use-host-info");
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
  EACH (job, jobs)
    if (job->failure) return job;
  return NULL;
}

static const struct module *module_without_references(const struct selection *selection) {
  EACH (module, selection->linked)
    if (!(*module)->has_references) return *module;
  return NULL;
}

static struct failure failure_of(const struct link *link, nvlink_job_list jobs) {
  const struct nvlink_job *failed = first_failed(jobs);
  struct failure failure = {.jobs = jobs, .is_in_code = nvlink_job_failure_is_in_code(failed)};
  EACH (job, jobs) {
    failure.lacks_symbol |= job->needs_libraries;
    failure.lacks_symbol |= nvlink_job_undefined(link->context->arena, job).count != 0;
  }
  const bool can_prune = !module_without_references(link->selection) &&
                         !has_flag(link->request, "-ignore-host-info --ignore-host-info");
  if (!can_prune || !nvlink_job_failure_is_lasting(failed)) return failure;
  if (!failed->settings->prune)
    failure.cure = DROPS_KERNELS;
  else if (image_keeps_variables(link))
    failure.cure = DROPS_VARIABLES;
  return failure;
}

/* Host code of other binaries may name these. */
static string_list dropped_symbols(const struct link *link, const struct image *image) {
  struct arena *arena = link->context->arena;
  struct map kept = {0};
  struct fatbin linked;
  fatbin_join(arena, image->entries, &linked);
  EACH (symbol, fatbin_symbols(arena, &linked)) map_add(arena, &kept, symbol->name, NULL);
  string_list dropped = {0};
  EACH (module, link->selection->linked)
    EACH (symbol, module_symbols(*module))
      if ((symbol->kind == SYMBOL_KERNEL || symbol->is_state) && symbol_is_visible(symbol) &&
          map_add(arena, &kept, symbol->name, NULL))
        PUSH(arena, dropped, symbol->name);
  return dropped;
}

static void note_pruning(const struct link *link, struct image *image) {
  const struct role role = link->request->role;
  image->pruned = link->selection->shares || (role.is_library && !role.is_plugin);
  if (image->pruned) image->dropped = dropped_symbols(link, image);
  /* Its references were widened, so it lacks nothing that others can name, unless that is listed.
   */
  if (!image->is_by_nvcc && !link->selection->shares && image_keeps_variables(link))
    image->pruned = image->dropped.count;
}

static bool is_unfolded(const struct link *link, nvlink_job_list jobs) {
  if (!link->selection->lto) return false;
  EACH (job, jobs)
    if ((job->settings->prune && !image_keeps_variables(link)) || !unfolding_has_held(job))
      return false;
  return true;
}

/* Nothing comes closer to the build's own device link than its result. */
static bool take_image_of_nvcc(const struct link *link, struct image *image) {
  struct arena *arena = link->context->arena;
  const struct request *request = link->request;
  if (request->delivery != DELIVER_WRAPPED || link->selection->shares) return false;
  if (request->role.is_separate || request->jit) return false;
  if (request->tries_lto && link->selection->lto) return false;
  const struct fatbin *earlier = earlier_link_image(arena, link->inputs, link->selection->linked);
  if (!earlier) return false;
  EACH (entry, earlier->entries) PUSH(arena, image->entries, entry->whole);
  image->is_by_nvcc = true;
  note_pruning(link, image);
  return true;
}

static void warn_of_pruning(struct context *context, const struct image *image) {
  enum { MOST_SHOWN = 5 };
  diag_warning(
      context,
      "the image holds only what host code refers to, because unused device code does not link");
  for (size_t i = 0; i < image->dropped.count && i < MOST_SHOWN; i++)
    diag_detail(context, "dropped %s", symbol_demangle(context->arena, image->dropped.items[i]));
  diag_hint(context, "to see the fault, link with -Xnvlink -ignore-host-info");
}

static void print_commands(struct context *context, nvlink_job_list jobs) {
  EACH (job, jobs) {
    command_print(context, nvlink_job_link_command(context->arena, job));
    command_print(context, nvlink_job_fatbinary_command(context->arena, job));
  }
}

void image_explain_failure(const struct link *link) {
  const struct nvlink_job *failed = first_failed(link->failure.jobs);
  if (!failed || interrupt_signal()) return;
  explain_jobs(link_evidence(link), link->failure.jobs);
  const struct module *module = module_without_references(link->selection);
  if (!module || !module->library) return;
  if (nvlink_job_failure_is_lasting(failed) && !failed->settings->prune)
    diag_hint(link->context, "unused code counts too, because %s has no companion",
              module->library->path);
}

const struct image *image_link(const struct link *link, struct failure *failure) {
  struct context *context = link->context;
  const arch_list archs = link->archs.list;
  struct image *image = NEW(context->arena, struct image);
  if (!link->selection->linked.count || take_image_of_nvcc(link, image)) return image;
  if (!archs.count) {
    /* Only the driver will link this, at run time, and it explains nothing. */
    explain_duplicates(link_evidence(link));
    explain_all_undefined(link_evidence(link));
    return context->errors ? NULL : image;
  }
  struct nvlink_settings *settings = NEW(context->arena, struct nvlink_settings);
  if (!make_settings(link, settings)) return NULL;
  const nvlink_job_list jobs = make_jobs(link, settings, archs);
  if (context->dry_run) {
    print_commands(context, jobs);
    return image;
  }
  if (!lto_links_run(context, jobs)) return NULL;
  optional_lto_hush(link, jobs);
  if (first_failed(jobs)) {
    *failure = failure_of(link, jobs);
    return NULL;
  }
  explain_jobs(link_evidence(link), jobs);
  uint64_t size = 0;
  image->is_in_parts = true;
  EACH (job, jobs) {
    image->is_in_parts &= job->is_in_parts;
    PUSH(context->arena, image->entries, job->entry);
    size += job->entry.size;
    image->hides_pointers |= job->hides_pointers;
  }
  if (size > LIMIT_IMAGE_SIZE) {
    diag_error(context,
               "the image has %ju MiB, over the limit of %d MiB that host code can reach across",
               (uintmax_t)size >> 20, LIMIT_IMAGE_SIZE >> 20);
    diag_hint(context, "link for fewer architectures, or compress with -Xfatbin -compress-all");
  }
  if (context->errors) return NULL;
  if (settings->prune) note_pruning(link, image);
  image->is_unfolded = is_unfolded(link, jobs);
  if (link->way.drops && link->selection->shares) warn_of_pruning(context, image);
  return image;
}
