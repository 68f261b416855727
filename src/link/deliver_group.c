/* The library of a group holds only a table and an image, made from its finished members. */
#include "base/file.h"
#include "base/path.h"
#include "link/cudart.h"
#include "link/deliver.h"
#include "toolkit/compiler.h"

int deliver_group(const struct link *link, const struct products *products) {
  struct context *context = link->context;
  struct arena *arena = context->arena;
  const char *library = link->request->binary, *cudart = shared_cudart_find(link);
  const char *object = cudart ? scratch_write(context, "group.o", products->output) : NULL;
  /* The linker writes over this empty file, which then takes the place of the old library. */
  struct output *output = object ? file_prepare(context, library, (bytes_list){0}) : NULL;
  if (!output) return EXIT_FAILED;
  string_list command =
      compiler_command(arena, link->request->host_compiler, link->inputs->machine);
  LIST_ADD(arena, command, "-shared", object, cudart, "-Xlinker",
           text_format(arena, "-soname=%s", path_name(library)), "-o",
           output->temporary ? output->temporary : library);
  const bool linked =
      context->dry_run
          ? compiler_run(context, command) == EXIT_OK
          : compiler_step(context, command, text_format(arena, "cannot link %s", library)) &&
                depfile_emit(link, library) && file_commit(context, output);
  return linked && pass_end(context, "host link") ? EXIT_OK : EXIT_FAILED;
}
