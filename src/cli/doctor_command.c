#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/options.h"
#include "doctor/print.h"
#include "doctor/sources.h"

enum { USUAL_TIME_LIMIT = 30, LONGEST_TIME_LIMIT = 86400 };

struct doctor_options {
  bool json;
  const char *nvcc;
  unsigned time_limit;
};

static problem read_time_limit(const char *value, unsigned *time_limit) {
  const unsigned long seconds = strtoul(value, NULL, 10);
  if (value[strspn(value, "0123456789")] || !seconds || seconds > LONGEST_TIME_LIMIT)
    return "--timeout needs a number of seconds, from 1 to a day's";
  *time_limit = (unsigned)seconds;
  return NULL;
}

static problem read_option(struct arena *arena, string_list words, size_t *index,
                           struct doctor_options *options) {
  const char *value;
  if (option_value(words, index, "--timeout", &value))
    return read_time_limit(value, &options->time_limit);
  if (option_value(words, index, "--nvcc", &options->nvcc))
    return *options->nvcc ? NULL : "--nvcc needs a value";
  const char *word = words.items[(*index)++];
  if (!text_equal(word, "--json")) return text_format(arena, "unknown option %s", word);
  options->json = true;
  return NULL;
}

int command_doctor(struct context *context, string_list arguments) {
  struct doctor_options options = {.time_limit = USUAL_TIME_LIMIT};
  for (size_t i = 0; i < arguments.count;) {
    problem failure = read_option(context->arena, arguments, &i, &options);
    if (failure) return usage_error(context, "%s", failure);
  }
  const struct toolkit *toolkit = toolkit_find(context, options.nvcc, true);
  if (!toolkit || !doctor_sources_write(context)) return EXIT_FAILED;
  const struct machine *machine = machine_survey(context, toolkit, options.time_limit);
  const struct examination *result = machine ? examine(context, machine, options.time_limit) : NULL;
  if (!result) return EXIT_FAILED;
  (options.json ? examination_print_json : examination_print_text)(context->arena, result);
  return result->counts[VERDICT_FAILED] ? EXIT_FAILED : EXIT_OK;
}
