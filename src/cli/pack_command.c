#include "cli/commands.h"
#include "cli/options.h"
#include "link/pipeline.h"

int command_pack(struct context *context, string_list arguments) {
  struct request request = {.product = PRODUCT_PACKED, .is_library = true};
  const int status = options_read_all(context, arguments, &request);
  if (status) return status;
  if (!request.binary || !*request.binary || !request.line.output)
    return usage_error(context, "pack needs --library LIBRARY and -o FILE");
  if (request.device.output_kind != OUTPUT_OBJECT)
    return usage_error(context, "pack writes only objects");
  if (!request.group && (request.resolve || request.plugin || request.separate))
    request.product = PRODUCT_IMAGE;
  return options_compile_sources(context, &request) && passes_run_to_files(context, &request)
             ? EXIT_OK
             : EXIT_FAILED;
}
