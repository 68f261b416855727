#include "report/inspect.h"

#include "cli/commands.h"
#include "cli/options.h"
#include "inputs/gather.h"

/* Reads no device code, so that a build system can ask about every library that it imports. */
static bool has_relocatable_code(struct context *context, string_list paths) {
  struct request request = {.role = role_of_program((struct role_options){0}),
                            .delivery = DELIVER_WRAPPED};
  FOR_EACH (path, paths)
    link_line_add_input(context->arena, &request.line, *path, false, (struct word_range){0});
  const struct inputs *inputs = inputs_gather(context, &request);
  FOR_EACH (each, inputs->problems) diag_error(context, "%s", *each);
  FOR_EACH (library, inputs->named)
    if ((*library)->kind != LIBRARY_PLAIN) return true;
  return inputs_need_linking(inputs, &request);
}

int command_inspect(struct context *context, string_list arguments) {
  const char *form = NULL;
  string_list paths = {0};
  FOR_EACH (word, arguments) {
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
    return has_relocatable_code(context, paths) ? EXIT_OK : EXIT_FAILED;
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
