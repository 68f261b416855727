#include "link/pipeline.h"

#include "base/file.h"
#include "base/interrupt.h"
#include "format/companion.h"
#include "inputs/reached.h"
#include "inputs/unused_members.h"
#include "link/apart.h"
#include "link/archs.h"
#include "link/deliver.h"
#include "link/emit.h"
#include "link/validate.h"

/* The driver cannot link LTO IR, so such a library needs an image for programs that have none. */
static bool wants_image(const struct link *link) {
  const struct role *role = link->request->role;
  return role->needs_image ||
         (!role->is_member && link->selection->listed.count && link->selection->has_lto_only);
}

static const struct image *make_image(const struct link *link, arch_list archs) {
  const struct request *request = link->request;
  if (request->role->needs_image || request->line.no_undefined || image_is_possible(link, archs))
    return image_link(link, archs);
  if (!link->context->errors)
    diag_warning(link->context,
                 "%s holds only LTO IR and does not link by itself, so it works only in "
                 "programs that are linked with rdclink",
                 request->binary);
  return NULL;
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
  if (!request->role->has_companion) return products;
  problem failure =
      companion_write(context->arena, selection_own_modules(context->arena, link->selection),
                      link->inputs->machine, &products.companion);
  if (failure)
    diag_error(context, "cannot write the companion of %s: %s", request->binary, failure);
  return products;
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
  if (!wants_image(link)) {
    if (request->line.no_undefined) explain_all_undefined(link_evidence(link));
    if (!context->errors && !request->role->is_member) explain_library_faults(link_evidence(link));
    if (!request->line.no_undefined) return true;
    if (!context->errors && link->toolkit && has_doubtful_imports(link_evidence(link)))
      image_link(link, archs_choose(link));
    return pass_end(context, "find undefined symbols");
  }
  if (!link->toolkit) link->toolkit = toolkit_find(context, request->nvcc, true);
  if (!link->toolkit) return false;
  const arch_list archs = archs_choose(link);
  if (!pass_end(context, "choose architectures")) return false;
  link->image = make_image(link, archs);
  return pass_end(context, "link the image");
}

/* Returns the inputs for another attempt, or NULL. */
static const struct inputs *inputs_with_less(const struct link *link, bool linked) {
  const struct inputs *less = NULL;
  if (interrupt_signal() || (linked && !image_does_harm(link))) return NULL;
  if (!linked && link->request->delivery == DELIVER_WRAPPED && link->inputs->members.count)
    less = inputs_without_unused_members(link->context->arena, link->request, link->inputs);
  return less || !link->request->role->needs_image ? less : inputs_without_unrelated(link);
}

/* Device code that the link does not need must neither fail it nor harm the rest. */
static bool link_what_is_needed(struct link *link) {
  for (;;) {
    diag_hold(link->context);
    const bool linked = link_device_code(link);
    const struct inputs *less = inputs_with_less(link, linked);
    if (!less) {
      if (linked) warn_of_lowering(link);
      diag_release(link->context);
      return linked;
    }
    diag_discard(link->context);
    *link = (struct link){.context = link->context,
                          .request = link->request,
                          .inputs = less,
                          .toolkit = link->toolkit};
  }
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
  if (!link_what_is_needed(&link)) return EXIT_FAILED;

  const struct products products = emit(&link);
  if (!pass_end(context, "emit")) return EXIT_FAILED;

  switch (request->delivery) {
  case DELIVER_WRAPPED: return deliver_wrapped(&link, &products);
  case DELIVER_GROUP: return deliver_group(&link, &products);
  default: return deliver_files(&link, &products);
  }
}
