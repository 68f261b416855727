/* The user's host link, with the object added. */
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/job.h"
#include "base/path.h"
#include "format/companion.h"
#include "format/depfile.h"
#include "link/deliver.h"
#include "link/host_changes.h"
#include "toolkit/compiler.h"

/* A library with no device code of its own only has to keep its dependencies. */
static bool needs_object(const struct link *link) {
  const struct request *request = link->request;
  if (link->image || request->role.is_member || request->jit) return true;
  return link->selection->listed.count || link->inputs->names_libraries;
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
  EACH (library, inputs->libraries.all)
    if ((*library)->kind != LIBRARY_PLAIN) PUSH(arena, found, (*library)->path);
  EACH (each, inputs->gathered)
    if (each->has_earlier_link && !each->input->is_library_name)
      PUSH(arena, found, each->input->name);
  string_list left_out = {0};
  if (context->scratch)
    text = depfile_amend(arena, text, path_name(context->scratch), (string_list){0}, &left_out);
  text = depfile_amend(arena, text, object && request->keep_object ? path_name(object) : "\n",
                       found, &left_out);
  return depfile_save(context, path, text, left_out);
}

static bool finish(const struct link *link, struct output *companion, const char *object) {
  struct context *context = link->context;
  const struct request *request = link->request;
  const char *old = companion_path(context->arena, request->binary);
  if (!companion && request->role.is_library && !context->dry_run) unlink(old);
  return (!companion || file_commit(context, companion)) &&
         amend_linker_depfile(context, request, link->inputs, object) &&
         depfile_emit(link, request->binary);
}

int deliver_untouched(const struct link *link) {
  const struct request *request = link->request;
  if (!request->depfile && !link->context->scratch)
    return command_exec(link->context, request->command);
  const int status = compiler_run(link->context, request->command);
  return status || depfile_emit(link, request->binary) ? status : EXIT_FAILED;
}

int deliver_wrapped(const struct link *link, const struct products *products) {
  struct context *context = link->context;
  const struct request *request = link->request;
  const bool injects = needs_object(link);
  const char *object = injects ? place_object(context, request, products->output) : NULL;
  /* The companion takes its place only once its library exists. */
  struct output *companion = NULL;
  if (object && products->companion.count)
    companion =
        file_prepare(context, companion_path(context->arena, request->binary), products->companion);
  struct host_edits edits;
  string_list command = {0};
  if (!context->errors && host_changes_decide(link, object, &edits))
    command = host_link_edit(context, &request->line, &edits);
  if (!pass_end(context, "write")) return EXIT_FAILED;

  int status = compiler_run(context, command);
  const bool linked = status == EXIT_OK;
  pass_end(context, "host link");
  if (!linked && !interrupt_signal()) explain_hidden_symbols(host_link_evidence(link));
  if (linked && !finish(link, companion, object)) status = EXIT_FAILED;
  /* A build system must not take what is left for a fresh result. */
  if (status && (linked || interrupt_signal()) && !context->dry_run &&
      path_is_file(request->binary))
    unlink(request->binary);
  return status;
}
