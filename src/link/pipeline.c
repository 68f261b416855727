#include "link/pipeline.h"

#include "base/file.h"
#include "base/heap.h"
#include "format/companion.h"
#include "inputs/earlier_links.h"
#include "inputs/reached.h"
#include "inputs/traits.h"
#include "link/apart.h"
#include "link/archs.h"
#include "link/attempts.h"
#include "link/deliver.h"
#include "link/emit.h"
#include "link/lowering.h"
#include "link/optional_lto.h"
#include "link/validate.h"
#include "link/wish.h"

static bytes_list cubin_of(struct context *context, bytes_list entries) {
  struct fatbin read;
  struct bytes cubin = {0};
  problem failure = fatbin_join(context->arena, entries, &read);
  if (!failure && read.entries.count != 1) failure = "it needs exactly one real architecture";
  if (!failure) failure = fatbin_entry_plain(context->arena, read.entries.items, &cubin);
  if (failure && !context->dry_run) diag_error(context, "cannot write a cubin: %s", failure);
  return one_piece(context->arena, cubin);
}

static struct products emit(const struct link *link) {
  struct context *context = link->context;
  const struct request *request = link->request;
  if (link->image && request->device.output_kind == OUTPUT_CUBIN)
    return (struct products){.output = cubin_of(context, link->image->entries)};
  if (link->image && request->device.output_kind == OUTPUT_FATBIN)
    return (struct products){.output = fatbin_build(context->arena, link->image->entries)};
  struct products products = {.output = object_emit(link)};
  if (!role_has_companion(request->role)) return products;
  problem failure =
      companion_write(context->arena, selection_own_modules(context->arena, link->selection),
                      link->inputs->machine, &products.companion);
  if (failure)
    diag_error(context, "cannot write the companion of %s: %s", request->binary, failure);
  return products;
}

/* A binary without an image meets no linker until it is loaded, unless -z defs asks for one. */
static bool find_undefined_symbols(struct link *link) {
  struct context *context = link->context;
  const struct request *request = link->request;
  if (request->line.no_undefined) explain_all_undefined(link_evidence(link));
  if (!context->errors && !request->role.is_member)
    explain_library_faults(link_evidence(link), false);
  if (link->way.has_no_image && link->selection->has_lto_only)
    diag_warning(context,
                 "%s holds only LTO IR and does not link by itself, so it works only in "
                 "programs that are linked with rdclink",
                 request->binary);
  else if (link->way.has_no_image && link->selection->lto && image_is_asked_for(link))
    diag_warning(context,
                 "%s does not link by itself, so it has device LTO only in an image of "
                 "its users",
                 request->binary);
  return !request->line.no_undefined || pass_end(context, "find undefined symbols");
}

static bool select_modules(struct link *link) {
  struct context *context = link->context;
  inputs_validate(context, link->request, link->inputs);
  if (context->errors) return false;
  link->selection = modules_select(context, link->request, link->inputs, link->toolkit);
  return true;
}

/* What was said of libraries that then stay out does not count. */
static bool select_related_modules(struct link *link) {
  link->inputs = link->gathered;
  if (!select_modules(link)) return false;
  link->all = link->selection;
  const struct inputs *related = inputs_without_unrelated(link);
  if (related) {
    diag_discard(link->context);
    diag_hold(link->context);
    link->inputs = related;
    select_modules(link);
  }
  return pass_end(link->context, "select modules");
}

/* Nobody asked for this image, so nothing is said of it, and it gets no second attempt. */
static bool link_spare_image(struct link *link) {
  struct context *context = link->context;
  if (context->errors || !image_is_spare(link)) return false;
  struct buffer *said_before = context->held;
  diag_hold(context);
  link->archs = archs_choose(link);
  if (!context->errors && link->archs.list.count && !link->archs.are_lacking)
    link->image = image_link(link, &(struct failure){0});
  if (!link->image) link->archs = (struct archs){0};
  diag_discard(context);
  context->held = said_before;
  return pass_end(context, "link a spare image") && link->image;
}

/* The passes that decide what the binary gets. They write nothing, so they can run again. */
static bool link_device_code(struct link *link) {
  struct context *context = link->context;
  const struct request *request = link->request;
  if (!select_related_modules(link)) return false;

  explain_private_copies(host_link_evidence(link));
  explain_static_program(host_link_evidence(link));
  if (!image_is_wanted(link)) return link_spare_image(link) || find_undefined_symbols(link);
  if (!link->toolkit) link->toolkit = toolkit_find(context, request->nvcc, true);
  if (!link->toolkit) return false;
  link->archs = archs_choose(link);
  if (!link->archs.list.count && !role_needs_image(request->role))
    return find_undefined_symbols(link);
  if (pass_end(context, "choose architectures")) link->image = image_link(link, &link->failure);
  if (!link->image && !link->failure.jobs.count)
    link->failure.lacks_symbol = has_undefined(link_evidence(link));
  if (link->image && !link->selection->shares && role_has_companion(request->role) &&
      !link->image->is_by_nvcc)
    explain_library_faults(link_evidence(link), true);
  return pass_end(context, "link the image") && link->image;
}

/* Only the last attempt speaks. */
static bool make_attempts(struct link *link) {
  diag_hold(link->context);
  bool linked = link_device_code(link);
  while (attempts_next(link, linked)) {
    diag_discard(link->context);
    diag_hold(link->context);
    linked = link->way.is_left_to_host_link || link_device_code(link);
  }
  if (linked && link->image && !image_is_spare(link)) lowering_warn(link);
  if (!linked) image_explain_failure(link);
  diag_release(link->context);
  if (linked && link->context->timed) optional_lto_report(link);
  return linked;
}

static bool is_plain_library(const struct request *request) {
  return request->role.is_library && !role_needs_image(request->role) && !request->role.is_member &&
         !request->no_image && !request->jit;
}

/* A host link's command does not say all that the build wants of it. */
static const struct request *
as_the_inputs_show(struct context *context, const struct request *given, struct inputs *inputs) {
  struct request *request = arena_copy(context->arena, given, sizeof *request);
  earlier_links_apply(context, inputs, &request->device);
  request->role.is_extension =
      is_plain_library(request) && inputs_are_extension(context->arena, inputs, request->binary);
  return request;
}

static const struct request *asking_for_lto(struct arena *arena, const struct request *given) {
  struct request *request = arena_copy(arena, given, sizeof *request);
  request->device.lto = true;
  return request;
}

int link_run(struct context *context, const struct request *request) {
  heap_prefer_huge_pages();
  if (request->tries_lto) request = asking_for_lto(context->arena, request);
  struct inputs *inputs = inputs_gather(context, request);
  struct link link = {.context = context, .request = request, .gathered = inputs, .inputs = inputs};
  if (request->delivery == DELIVER_WRAPPED) {
    if (context->errors) return EXIT_FAILED;
    if (!inputs_need_linking(inputs, request)) return deliver_untouched(&link);
    link.request = request = as_the_inputs_show(context, request, inputs);
  }
  if (!context->errors) link.toolkit = toolkit_find(context, request->nvcc, false);
  if (!context->errors) inputs_read_libraries(context, request, inputs);
  if (!pass_end(context, "gather inputs")) {
    inputs_validate(context, request, inputs);
    return EXIT_FAILED;
  }
  if (!make_attempts(&link)) return EXIT_FAILED;
  if (link.way.is_left_to_host_link) return deliver_empty_object(&link);

  if (link.image && !context->dry_run)
    link.selection = selection_after_lto(context->arena, link.selection, link.image->entries);
  if (link.image && link.image->hides_pointers)
    link.selection = selection_with_pointers(context->arena, link.selection);
  const struct products products = emit(&link);
  if (!pass_end(context, "emit")) return EXIT_FAILED;

  switch (request->delivery) {
  case DELIVER_WRAPPED: return deliver_wrapped(&link, &products);
  case DELIVER_GROUP: return deliver_group(&link, &products);
  default: return deliver_files(&link, &products);
  }
}
