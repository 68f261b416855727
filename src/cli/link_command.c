#include "base/path.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "link/pipeline.h"

int command_link(struct context *context, string_list arguments) {
  struct options options = {0};
  struct request *request = &options.request;
  const int status = options_read_all(context, arguments, &options);
  if (status) return status;
  if (request->group) return usage_error(context, "--group applies to wrap and pack");
  if (!request->line.output && !request->device.device_link)
    return usage_error(context, "link needs -o FILE");
  const char *folder = request->device.output_folder;
  if (!request->line.output)
    request->line.output =
        path_join(context->arena, folder ? folder : ".", nvcc_device_link_output(&request->device));
  request->role.is_plugin = false;
  return options_compile_sources(context, request) ? link_run(context, request) : EXIT_FAILED;
}
