#include "report/check.h"

#include "cli/commands.h"
#include "cli/options.h"

int command_check(struct context *context, string_list arguments) {
  struct arena *arena = context->arena;
  string_list paths = {0};
  arch_list gpus = {0};
  for (size_t i = 0; i < arguments.count;) {
    const char *value;
    if (!option_value(arguments, &i, "--arch", &value) &&
        !option_value(arguments, &i, "-arch", &value)) {
      if (arguments.items[i][0] == '-')
        return usage_error(context, "unknown option %s", arguments.items[i]);
      PUSH(arena, paths, arguments.items[i++]);
      continue;
    }
    const string_list names = text_split(arena, value, ',');
    FOR_EACH (name, names) {
      enum code_kind kind;
      struct arch gpu;
      if (!arch_parse(*name, &kind, &gpu) &&
          !arch_parse(text_format(arena, "sm_%s", *name), &kind, &gpu))
        return usage_error(context, "--arch needs an architecture such as sm_90, not '%s'", *name);
      arch_list_add(arena, &gpus, gpu);
    }
  }
  if (!paths.count) return usage_error(context, "check needs a program");
  const struct survey *survey = survey_read(context, paths);
  if (survey) check_process(context, survey, gpus);
  return context->errors ? EXIT_FAILED : EXIT_OK;
}
