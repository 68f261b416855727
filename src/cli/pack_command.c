#include "cli/commands.h"
#include "cli/options.h"
#include "link/pipeline.h"

int command_pack(struct context *context, string_list arguments) {
  struct options options = {.names_library = true};
  struct request *request = &options.request;
  const int status = options_read_all(context, arguments, &options);
  if (status) return status;
  if (!request->binary || !*request->binary || !request->line.output)
    return usage_error(context, "pack needs --library LIBRARY and -o FILE");
  if (request->device.output_kind != OUTPUT_OBJECT)
    return usage_error(context, "pack writes only objects");
  request->role.is_library = true;
  return options_compile_sources(context, request) ? link_run(context, request) : EXIT_FAILED;
}
