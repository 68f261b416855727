#include "cli/commands.h"
#include "cli/options.h"
#include "link/pipeline.h"

int command_group(struct context *context, string_list arguments) {
  struct options options = {
      .request = {.role = {.is_library = true, .is_group = true}, .delivery = DELIVER_GROUP}};
  struct request *request = &options.request;
  const int status = options_read_all(context, arguments, &options);
  if (status) return status;
  request->binary = request->line.output;
  if (!request->binary) return usage_error(context, "group needs -o LIBRARY");
  if (request->role.is_member || request->role.is_separate || request->role.is_plugin ||
      request->device.output_kind != OUTPUT_OBJECT)
    return usage_error(context, "group takes only options for the device link");
  return link_run(context, request);
}
