#include "link/pipeline.h"

#include "base/file.h"
#include "format/companion.h"
#include "inputs/reached.h"
#include "link/archs.h"
#include "link/attempts.h"
#include "link/deliver.h"
#include "link/emit.h"
#include "link/lowering.h"
#include "link/validate.h"

/* The driver cannot link LTO IR, so such a library needs an image for programs that have none. */
static bool wants_image(const struct link *link) {
  const struct role role = link->request->role;
  return role_needs_image(role) ||
         (!role.is_member && link->selection->listed.count && link->selection->has_lto_only);
}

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
  const bool is_strict = link->request->line.no_undefined;
  if (is_strict) explain_all_undefined(link_evidence(link));
  if (!context->errors && !link->request->role.is_member)
    explain_library_faults(link_evidence(link));
  if (!is_strict) return true;
  if (!context->errors && link->toolkit && has_undefined(link_evidence(link), true))
    image_link(link, archs_choose(link), &link->failure);
  return pass_end(context, "find undefined symbols") && !link->failure.jobs.count;
}

/* The passes that decide what the binary gets. They write nothing, so they can run again. */
static bool link_device_code(struct link *link) {
  struct context *context = link->context;
  const struct request *request = link->request;
  inputs_validate(context, request, link->inputs);
  if (context->errors) return false;

  link->selection = modules_select(context, request, link->inputs, link->toolkit);
  if (!pass_end(context, "select modules")) return false;

  explain_private_copies(link_evidence(link));
  if (!wants_image(link)) return find_undefined_symbols(link);
  if (link->way.has_no_image) {
    diag_warning(context,
                 "%s holds only LTO IR and does not link by itself, so it works only in "
                 "programs that are linked with rdclink",
                 request->binary);
    return true;
  }
  if (!link->toolkit) link->toolkit = toolkit_find(context, request->nvcc, true);
  if (!link->toolkit) return false;
  const arch_list archs = archs_choose(link);
  if (pass_end(context, "choose architectures"))
    link->image = image_link(link, archs, &link->failure);
  if (!link->image && !link->failure.jobs.count)
    link->failure.lacks_symbol = has_undefined(link_evidence(link), false);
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
  if (linked) lowering_warn(link);
  if (!linked) image_explain_failure(link);
  diag_release(link->context);
  return linked;
}

int link_run(struct context *context, const struct request *request) {
  struct inputs *inputs = inputs_gather(context, request);
  struct link link = {.context = context, .request = request, .inputs = inputs};
  if (request->delivery == DELIVER_WRAPPED) {
    if (context->errors) return EXIT_FAILED;
    if (!inputs_need_linking(inputs, request)) return deliver_untouched(&link);
  }
  if (!context->errors) link.toolkit = toolkit_find(context, request->nvcc, false);
  if (!context->errors) inputs_read_libraries(context, request, inputs);
  if (!pass_end(context, "gather inputs")) {
    inputs_validate(context, request, inputs);
    return EXIT_FAILED;
  }
  if (!make_attempts(&link)) return EXIT_FAILED;
  if (link.way.is_left_to_host_link) return deliver_empty_object(&link);

  const struct products products = emit(&link);
  if (!pass_end(context, "emit")) return EXIT_FAILED;

  switch (request->delivery) {
  case DELIVER_WRAPPED: return deliver_wrapped(&link, &products);
  case DELIVER_GROUP: return deliver_group(&link, &products);
  default: return deliver_files(&link, &products);
  }
}
