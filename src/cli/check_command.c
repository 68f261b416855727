#include "report/check.h"

#include "cli/commands.h"
#include "cli/options.h"
#include "report/package.h"

/* One process's errors must not cut short the next. */
static void check_files(struct context *context, string_list paths, string_list global,
                        arch_list gpus, bool is_package) {
  const unsigned earlier = context->errors;
  context->errors = 0;
  struct survey *survey = survey_read(context, paths);
  if (survey) {
    survey->is_package = is_package;
    survey->global = global;
    check_process(context, survey, gpus);
  }
  context->errors += earlier;
}

static void check_package(struct context *context, const char *path, arch_list gpus) {
  const char *folder = package_open(context, path);
  const process_list processes = folder ? package_processes(context, folder) : (process_list){0};
  EACH (paths, processes) check_files(context, *paths, (string_list){0}, gpus, true);
}

int command_check(struct context *context, string_list arguments) {
  struct arena *arena = context->arena;
  string_list paths = {0}, global = {0};
  arch_list gpus = {0};
  for (size_t i = 0; i < arguments.count;) {
    const char *value;
    if (option_value(arguments, &i, "--global", &value)) {
      if (!*value) return usage_error(context, "--global needs a library");
      PUSH(arena, paths, value);
      PUSH(arena, global, value);
      continue;
    }
    if (!option_value(arguments, &i, "--arch", &value) &&
        !option_value(arguments, &i, "-arch", &value)) {
      if (arguments.items[i][0] == '-')
        return usage_error(context, "unknown option %s", arguments.items[i]);
      PUSH(arena, paths, arguments.items[i++]);
      continue;
    }
    EACH (name, text_split(arena, value, ',')) {
      enum code_kind kind;
      struct arch gpu;
      if (!arch_parse(*name, &kind, &gpu) &&
          !arch_parse(text_format(arena, "sm_%s", *name), &kind, &gpu))
        return usage_error(context, "--arch needs an architecture such as sm_90, not '%s'", *name);
      arch_list_add(arena, &gpus, gpu);
    }
  }
  if (!paths.count)
    return usage_error(context, "check needs a program, a library, a folder or a wheel");
  diag_hold(context);
  string_list files = {0};
  EACH (path, paths) {
    if (package_is(*path))
      check_package(context, *path, gpus);
    else
      PUSH(arena, files, *path);
  }
  if (files.count) check_files(context, files, global, gpus, false);
  diag_release(context);
  return context->errors ? EXIT_FAILED : EXIT_OK;
}
