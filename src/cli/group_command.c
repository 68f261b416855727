#include "cli/commands.h"
#include "cli/options.h"
#include "link/pipeline.h"

int command_group(struct context *context, string_list arguments) {
  struct options options = {.request = {.role = role_of_group(), .delivery = DELIVER_GROUP}};
  struct request *request = &options.request;
  const int status = options_read_all(context, arguments, &options);
  if (status) return status;
  request->binary = request->line.output;
  if (!request->binary) return usage_error(context, "group needs -o LIBRARY");
  if (options.role.member || options.role.separate || options.role.plugin ||
      request->device.output_kind != OUTPUT_OBJECT)
    return usage_error(context, "group takes only options for the device link");
  return link_run(context, request);
}
