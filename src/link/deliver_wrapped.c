#include "link/deliver_wrapped.h"

#include <unistd.h>

#include "base/interrupt.h"
#include "base/path.h"
#include "format/companion.h"
#include "format/depfile.h"
#include "host/edit.h"
#include "toolkit/compiler.h"

/* A library with no device code of its own only has to keep its dependencies. */
static bool needs_object(const struct request *request, const struct selection *selection) {
  return request->product == PRODUCT_IMAGE || request->group || selection->listed.count;
}

static const char *place_object(struct context *context, const struct request *request,
                                bytes_list object) {
  if (!request->keep_object) return scratch_write(context, "cmake_device_link.o", object);
  path_make_folder(context->arena, path_folder(context->arena, request->keep_object));
  return file_write(context, request->keep_object, object) ? request->keep_object : NULL;
}

/* The linker lists the object, which is gone or as new as the output, and not what it came from. */
static bool amend_linker_depfile(struct context *context, const struct request *request,
                                 const struct inputs *inputs, const char *object) {
  struct arena *arena = context->arena;
  const char *path = request->line.depfile;
  struct bytes text;
  if (!path || context->dry_run || file_map(arena, path, &text)) return true;
  string_list found = {0};
  FOR_EACH (library, inputs->libraries.all)
    if ((*library)->kind != LIBRARY_PLAIN) PUSH(arena, found, (*library)->path);
  FOR_EACH (each, inputs->gathered)
    if (each->has_earlier_link && !each->input->is_library_name)
      PUSH(arena, found, each->input->name);
  problem failure = NULL;
  if (context->scratch)
    failure = depfile_amend(arena, text, path_name(context->scratch), (string_list){0}, &text);
  if (!failure)
    failure = depfile_amend(arena, text, object && request->keep_object ? path_name(object) : "\n",
                            found, &text);
  if (failure) return diag_error(context, "cannot write %s: %s", path, failure);
  return file_write(context, path, one_piece(arena, text));
}

static bool finish(struct context *context, const struct request *request,
                   const struct inputs *inputs, struct output *companion, const char *object) {
  const char *old = companion_path(context->arena, request->binary);
  if (!companion && request->is_library && !context->dry_run) unlink(old);
  return (!companion || file_commit(context, companion)) &&
         amend_linker_depfile(context, request, inputs, object) &&
         depfile_emit(context, request, request->binary, inputs->files);
}

int wrap_link(struct context *context, const struct request *request, struct inputs *inputs) {
  const struct outcome *outcome = passes_run(context, request, inputs);
  if (!outcome) return EXIT_FAILED;
  const bool injects = needs_object(request, outcome->selection);
  const char *object = injects ? place_object(context, request, outcome->output) : NULL;
  /* The companion takes its place only once its library exists. */
  struct output *companion = NULL;
  if (object && outcome->companion.count)
    companion =
        file_prepare(context, companion_path(context->arena, request->binary), outcome->companion);
  const string_list command = context->errors
                                  ? (string_list){0}
                                  : host_link_command(context, request, inputs, outcome, object);
  if (!pass_end(context, "write")) return EXIT_FAILED;

  int status = compiler_run(context, command);
  const bool linked = status == EXIT_OK;
  pass_end(context, "host link");
  if (linked && !finish(context, request, inputs, companion, object)) status = EXIT_FAILED;
  /* A build system must not take what is left for a fresh result. */
  if (status && (linked || interrupt_signal()) && !context->dry_run &&
      path_is_file(request->binary))
    unlink(request->binary);
  return status;
}
