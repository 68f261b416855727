#include "link/pipeline.h"

#include "format/companion.h"
#include "format/depfile.h"
#include "link/archs.h"
#include "link/validate.h"

/* The driver cannot link LTO IR, so such a library needs an image for programs that have none. */
static bool wants_image(const struct scene *scene) {
  return scene->request->product != PRODUCT_PACKED ||
         (!scene->request->group && scene->selection->listed.count &&
          scene->selection->has_lto_only);
}

static bool make_image(struct scene *scene, const struct image **image) {
  struct context *context = scene->context;
  const struct request *request = scene->request;
  if (!scene->toolkit) scene->toolkit = toolkit_find(context, request->nvcc, true);
  if (!scene->toolkit) return false;
  const arch_list archs = archs_choose(scene);
  if (!pass_end(context, "choose architectures")) return false;
  if (request->product == PRODUCT_PACKED && !request->line.no_undefined &&
      !image_is_possible(scene, scene->inputs->machine, archs)) {
    if (context->errors) return false;
    diag_warning(context,
                 "%s holds only LTO IR and does not link by itself, so it works only in "
                 "programs that are linked with rdclink",
                 request->binary);
  } else {
    *image = image_link(scene, scene->inputs->machine, archs);
  }
  return pass_end(context, "link the image");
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

static void emit(const struct scene *scene, const struct image *image, struct outcome *outcome) {
  struct context *context = scene->context;
  const struct request *request = scene->request;
  if (image && request->device.output_kind != OUTPUT_OBJECT) {
    outcome->output = request->device.output_kind == OUTPUT_CUBIN
                          ? cubin_of(context, image->entries)
                          : fatbin_build(context->arena, image->entries);
    return;
  }
  outcome->output = object_emit(scene, image);
  /* Nothing links against a plugin, except its group. */
  if (!request->is_library || request->product == PRODUCT_GROUP ||
      (request->plugin && !request->group))
    return;
  problem failure =
      companion_write(context->arena, selection_own_modules(context->arena, scene->selection),
                      scene->inputs->machine, &outcome->companion);
  if (failure)
    diag_error(context, "cannot write the companion of %s: %s", request->binary, failure);
}

struct outcome *passes_run(struct context *context, const struct request *request,
                           struct inputs *inputs) {
  struct scene scene = {.context = context, .request = request, .inputs = inputs};
  inputs_validate(context, request, inputs);
  if (!context->errors) scene.toolkit = toolkit_find(context, request->nvcc, false);
  if (!pass_end(context, "gather inputs")) return NULL;

  scene.selection = modules_select(context, request, inputs, scene.toolkit);
  if (!pass_end(context, "select modules")) return NULL;

  const struct image *image = NULL;
  if (wants_image(&scene)) {
    if (!make_image(&scene, &image)) return NULL;
  } else if (request->line.no_undefined) {
    explain_all_undefined(&scene);
    if (!pass_end(context, "find undefined symbols")) return NULL;
  }

  struct outcome *outcome = NEW(context->arena, struct outcome);
  *outcome = (struct outcome){.selection = scene.selection, .toolkit = scene.toolkit};
  emit(&scene, image, outcome);
  return pass_end(context, "emit") ? outcome : NULL;
}

bool depfile_emit(struct context *context, const struct request *request, const char *target,
                  string_list files) {
  if (!request->depfile) return true;
  string_list lasting = {0};
  FOR_EACH (file, files)
    if (!context->scratch || !text_starts(*file, context->scratch))
      PUSH(context->arena, lasting, *file);
  struct bytes text;
  problem failure = depfile_write(context->arena, target, lasting, request->empty_rules, &text);
  if (failure) return diag_error(context, "cannot write %s: %s", request->depfile, failure);
  return file_write(context, request->depfile, one_piece(context->arena, text));
}

bool passes_run_to_files(struct context *context, const struct request *request) {
  struct inputs *inputs = inputs_gather(context, request);
  const struct outcome *outcome = passes_run(context, request, inputs);
  if (!outcome) return false;
  struct output *object = file_prepare(context, request->line.output, outcome->output),
                *companion = NULL;
  if (object && outcome->companion.count)
    companion =
        file_prepare(context, companion_path(context->arena, request->binary), outcome->companion);
  /* The object goes last: a build system takes its time for that of the whole step. */
  return !context->errors && depfile_emit(context, request, request->line.output, inputs->files) &&
         (!companion || file_commit(context, companion)) && file_commit(context, object) &&
         pass_end(context, "write");
}
