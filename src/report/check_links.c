/* The planner sees names and sizes. Only a linker finds the rest, such as a variable with two
 * sizes. */
#include "explain/explain.h"
#include "lto/lto_link.h"
#include "report/check.h"

static bool all_serve(module_list modules, struct arch arch) {
  EACH (module, modules)
    if (!fatbin_choose(&(*module)->fatbin, arch, false)) return false;
  return true;
}

/* With no GPU named, the oldest that all modules have code for. check_gpu reports a named one. */
static arch_list archs_to_try(struct context *context, const struct driver_link *link,
                              arch_list gpus) {
  arch_list offered = gpus, served = {0};
  EACH (module, link->modules)
    EACH (entry, (*module)->fatbin.entries)
      if (!gpus.count && !(module_flags(*module) & RDCLINK_MODULE_DEVRT))
        arch_list_add(context->arena, &offered, entry->arch);
  EACH (arch, offered)
    if (all_serve(link->modules, *arch) && (gpus.count || !served.count))
      PUSH(context->arena, served, *arch);
  if (served.count || gpus.count) return served;
  diag_error(context, "the kernels of %s will fail: no GPU can run all the code that it needs",
             link->member->library->path);
  struct map seen = {0};
  EACH (module, link->modules) {
    const char *row = text_format(context->arena, "%s has %s", (*module)->file,
                                  fatbin_describe(context->arena, &(*module)->fatbin));
    if (map_add(context->arena, &seen, row, NULL)) diag_detail(context, "%s", row);
  }
  diag_hint(context, "build them for one architecture, or with PTX");
  return served;
}

static void try_link(struct context *context, const struct toolkit *toolkit,
                     const struct driver_link *link, arch_list gpus) {
  struct arena *arena = context->arena;
  const struct request request = {.role = {.is_library = true},
                                  .binary = link->member->library->path};
  const struct inputs inputs = {.machine = link->member->library->elf.header.e_machine};
  const struct nvlink_settings settings = {
      .toolkit = toolkit, .options = &request.device, .machine = inputs.machine};
  const arch_list archs = archs_to_try(context, link, gpus);
  if (context->errors) return;
  nvlink_job_list jobs = {0}, failed = {0};
  EACH (arch, archs) PUSH(arena, jobs, nvlink_job_create(arena, &settings, link->modules, *arch));
  if (!lto_links_run(context, jobs)) return;
  EACH (job, jobs)
    if (job->failure) PUSH(arena, failed, *job);
  if (!failed.count) return;
  struct device_runtime runtime = {
      .context = context, .request = &request, .inputs = &inputs, .toolkit = toolkit};
  diag_error(context, "the kernels of %s will fail: the driver cannot link them", request.binary);
  explain_jobs(&(struct evidence){.context = context,
                                  .request = &request,
                                  .inputs = &inputs,
                                  .linked = link->modules,
                                  .runtime = &runtime},
               failed);
}

void check_links(const struct audit *audit, arch_list gpus) {
  if (!audit->driver_links.count) return;
  struct context *context = audit->context;
  const struct toolkit *toolkit = toolkit_find(context, NULL, false);
  if (!toolkit) {
    diag_warning(
        context,
        "there is no CUDA toolkit, so only the symbols of what the driver will link were checked");
    return;
  }
  EACH (link, audit->driver_links) {
    arch_list open = {0};
    EACH (gpu, gpus)
      if (link->is_successor || !binary_binds_image(link->member, gpu))
        PUSH(context->arena, open, *gpu);
    if (!open.count && !link->is_successor && binary_binds_image(link->member, NULL)) continue;
    /* Errors that were found before would stop the jobs. */
    const unsigned earlier = context->errors;
    context->errors = 0;
    try_link(context, toolkit, link, open);
    context->errors += earlier;
  }
}
