#include "report/inspect.h"

#include "cli/commands.h"
#include "cli/options.h"
#include "inputs/traits.h"

int command_inspect(struct context *context, string_list arguments) {
  const char *form = NULL;
  string_list paths = {0};
  EACH (word, arguments) {
    if (**word != '-')
      PUSH(context->arena, paths, *word);
    else if (!text_among(*word, "--json --dot --quiet"))
      return usage_error(context, "unknown option %s", *word);
    else if (form)
      return usage_error(context, "give only one of --json, --dot and --quiet");
    else
      form = *word;
  }
  if (!paths.count) return usage_error(context, "inspect needs a file");
  if (form && text_equal(form, "--quiet"))
    return inputs_kind_of_code(context, paths) ? EXIT_OK : EXIT_FAILED;
  const struct survey *survey = survey_read(context, paths);
  if (!survey) return EXIT_FAILED;
  if (!form)
    inspect_text(context->arena, survey);
  else if (text_equal(form, "--json"))
    inspect_json(context->arena, survey);
  else
    inspect_dot(context->arena, survey);
  return EXIT_OK;
}
