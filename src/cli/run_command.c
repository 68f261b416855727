/* Becomes the user's command, so its signals and its exit status need no passing on. */
#include <stdlib.h>

#include "cli/build_tools.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "host/run_environment.h"

int command_run(struct context *context, string_list arguments) {
  while (arguments.count && text_among(arguments.items[0], "--no-image --lto")) {
    setenv(text_equal(arguments.items[0], "--lto") ? LTO_VARIABLE : NO_IMAGE_VARIABLE, "1", 1);
    arguments = (string_list){arguments.items + 1, arguments.count - 1, 0};
  }
  if (arguments.count && text_equal(arguments.items[0], "--"))
    arguments = (string_list){arguments.items + 1, arguments.count - 1, 0};
  else if (arguments.count && arguments.items[0][0] == '-')
    return usage_error(context, "unknown option %s", arguments.items[0]);
  if (!arguments.count) return usage_error(context, "run needs a command");
  const char *toolchain = cmake_package_file(context, "RdcLinkToolchain.cmake");
  if (!toolchain || !run_environment_enter(context, toolchain)) return EXIT_FAILED;
  return build_tool_run(context, arguments);
}
