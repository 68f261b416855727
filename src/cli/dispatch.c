#include <stdlib.h>

#include "base/interrupt.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "host/run_environment.h"

static const struct {
  const char *names;
  int (*run)(struct context *, string_list);
  bool writes; /* so it has files and children to clean up after a signal */
} commands[] = {
    {"run", command_run, false},
    {"link", command_link, true},
    {"pack", command_pack, true},
    {"wrap", command_wrap, true},
    {"group", command_group, true},
    {"check", command_check, false},
    {"doctor", command_doctor, true},
    {"inspect", command_inspect, false},
    {"why", command_why, false},
    {"cache", command_cache, false},
    {"compile", command_compile, true},
    {"ask", command_ask, false},
    {"--help -h help", command_help, false},
    {"--version -V", command_version, false},
    {"--cmake-include", command_cmake_include, false},
};

/* The compilers that a link starts may be rdclink's own, which must not link again. */
static void prepare_to_write(struct context *context) {
  setenv(INSIDE_VARIABLE, "1", 1);
  run_environment_leave(context->arena);
  interrupt_install();
}

int command_dispatch(struct context *context, string_list words) {
  if (!words.count) return usage_error(context, "no command");
  const string_list arguments = {words.items + 1, words.count - 1, 0};
  for (size_t i = 0; i < COUNT_OF(commands); i++) {
    if (!text_among(words.items[0], commands[i].names)) continue;
    if (arguments.count && text_among(arguments.items[0], "--help -h"))
      return command_help(context, arguments);
    if (commands[i].writes) prepare_to_write(context);
    return commands[i].run(context, arguments);
  }
  /* A command of nvcc's, with only the program's name changed. */
  if (!list_has(words, "-dlink") && !list_has(words, "--device-link"))
    return usage_error(context, "unknown command %s", words.items[0]);
  prepare_to_write(context);
  return command_link(context, words);
}
