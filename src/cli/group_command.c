/* The library of a group holds only a table and an image, made from its finished members. */
#include "base/path.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "host/edit.h"
#include "toolkit/compiler.h"

static void check_members(struct context *context, const struct request *request,
                          const struct inputs *inputs) {
  const char *name = path_name(request->binary);
  FOR_EACH (unit, inputs->objects)
    diag_error(context, "%s is not a plugin or a program", unit->name);
  FOR_EACH (member, inputs->named) {
    const struct table *table = (*member)->tables.count ? (*member)->tables.items : NULL;
    if (!(*member)->reaches_code ||
        (table && table->group && text_equal(path_name(table->group), name)))
      continue;
    diag_error(context, "%s was not linked as a member of %s", (*member)->path, name);
    diag_hint(context, "link it with rdclink wrap --group %s", request->binary);
  }
}

static bool link_library(struct context *context, const struct request *request,
                         const struct inputs *inputs, const struct outcome *outcome) {
  struct arena *arena = context->arena;
  const char *cudart = shared_cudart_find(context, request, inputs, outcome->toolkit);
  const char *object = cudart ? scratch_write(context, "group.o", outcome->output) : NULL;
  /* The linker writes over this empty file, which then takes the place of the old library. */
  struct output *output = object ? file_prepare(context, request->binary, (bytes_list){0}) : NULL;
  if (!output) return false;
  string_list command = compiler_command(arena, request->host_compiler, inputs->machine);
  LIST_ADD(arena, command, "-shared", object, cudart, "-Xlinker",
           text_format(arena, "-soname=%s", path_name(request->binary)), "-o",
           output->temporary ? output->temporary : request->binary);
  if (context->dry_run) return compiler_run(context, command) == EXIT_OK;
  return compiler_step(context, command, text_format(arena, "cannot link %s", request->binary)) &&
         depfile_emit(context, request, request->binary, inputs->files) &&
         file_commit(context, output);
}

int command_group(struct context *context, string_list arguments) {
  struct request request = {.product = PRODUCT_GROUP, .is_library = true};
  const int status = options_read_all(context, arguments, &request);
  if (status) return status;
  request.binary = request.line.output;
  if (!request.binary) return usage_error(context, "group needs -o LIBRARY");
  if (request.group || request.separate || request.plugin ||
      request.device.output_kind != OUTPUT_OBJECT)
    return usage_error(context, "group takes only options for the device link");
  struct inputs *inputs = inputs_gather(context, &request);
  check_members(context, &request, inputs);
  const struct outcome *outcome = passes_run(context, &request, inputs);
  return outcome && link_library(context, &request, inputs, outcome) &&
                 pass_end(context, "host link")
             ? EXIT_OK
             : EXIT_FAILED;
}
