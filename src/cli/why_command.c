#include "cli/commands.h"
#include "cli/options.h"
#include "report/inspect.h"

int command_why(struct context *context, string_list arguments) {
  if (arguments.count < 2) return usage_error(context, "why needs a symbol and a file");
  const struct survey *survey =
      survey_read(context, (string_list){arguments.items + 1, arguments.count - 1, 0});
  if (survey && !why_print(context, survey, arguments.items[0])) {
    diag_error(context, "no device symbol is called %s in %s or its libraries", arguments.items[0],
               arguments.items[1]);
    diag_hint(context, "rdclink inspect lists the symbols");
  }
  return context->errors ? EXIT_FAILED : EXIT_OK;
}
