#include "report/inspect.h"

#include "cli/commands.h"
#include "cli/options.h"

int command_inspect(struct context *context, string_list arguments) {
  void (*print)(struct arena *, const struct survey *) = inspect_text;
  string_list paths = {0};
  FOR_EACH(word, arguments) {
    if (**word != '-')
      PUSH(context->arena, paths, *word);
    else if (!text_among(*word, "--json --dot"))
      return usage_error(context, "unknown option %s", *word);
    else if (print != inspect_text)
      return usage_error(context, "give only one of --json and --dot");
    else
      print = text_equal(*word, "--json") ? inspect_json : inspect_dot;
  }
  if (!paths.count) return usage_error(context, "inspect needs a file");
  const struct survey *survey = survey_read(context, paths);
  if (survey) print(context->arena, survey);
  return survey ? EXIT_OK : EXIT_FAILED;
}
