#include "base/file.h"
#include "format/companion.h"
#include "format/depfile.h"
#include "link/deliver.h"
#include "link/emit.h"

bool depfile_save(struct context *context, const char *path, struct bytes text,
                  string_list left_out) {
  EACH (name, left_out)
    diag_warning(context, "%s cannot hold the name %s, so the build may miss a change", path,
                 *name);
  return file_write(context, path, one_piece(context->arena, text));
}

bool depfile_emit(const struct link *link, const char *target) {
  struct context *context = link->context;
  const struct request *request = link->request;
  if (!request->depfile) return true;
  string_list lasting = {0};
  EACH (file, link->inputs->files)
    if (!context->scratch || !text_starts(*file, context->scratch))
      PUSH(context->arena, lasting, *file);
  string_list left_out = {0};
  const struct bytes text =
      depfile_write(context->arena, target, lasting, request->empty_rules, &left_out);
  return depfile_save(context, request->depfile, text, left_out);
}

int deliver_empty_object(const struct link *link) {
  const bytes_list object = empty_object_emit(link);
  return file_write(link->context, link->request->line.output, object) ? EXIT_OK : EXIT_FAILED;
}

int deliver_files(const struct link *link, const struct products *products) {
  struct context *context = link->context;
  const struct request *request = link->request;
  struct output *object = file_prepare(context, request->line.output, products->output),
                *companion = NULL;
  if (object && products->companion.count)
    companion =
        file_prepare(context, companion_path(context->arena, request->binary), products->companion);
  /* The object goes last: a build system takes its time for that of the whole step. */
  const bool written = !context->errors && depfile_emit(link, request->line.output) &&
                       (!companion || file_commit(context, companion)) &&
                       file_commit(context, object);
  return written && pass_end(context, "write") ? EXIT_OK : EXIT_FAILED;
}
