#include "cli/options.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "format/response_file.h"
#include "host/run_environment.h"
#include "inputs/sources.h"
#include "toolkit/toolkit.h"

int usage_error(struct context *context, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  diag_error(context, "%s", text_vformat(context->arena, format, arguments));
  va_end(arguments);
  diag_hint(context, "see rdclink --help");
  return EXIT_USAGE;
}

bool option_value(string_list words, size_t *index, const char *name, const char **value) {
  const char *rest = text_after(words.items[*index], name);
  if (!rest || (*rest && *rest != '=')) return false;
  ++*index;
  if (*rest)
    *value = rest + 1;
  else
    *value = *index < words.count ? words.items[(*index)++] : "";
  return true;
}

static bool read_flag(struct context *context, const char *word, struct options *options) {
  struct request *request = &options->request;
  const struct {
    const char *name;
    bool *flag;
  } flags[] = {
      {"--resolve", &request->role.is_resolved},
      {"--plugin", &request->role.is_plugin},
      {"--separate", &request->role.is_separate},
      {"--lend", &request->role.lends},
      {"--no-image", &request->no_image},
      {"--try-lto", &request->tries_lto},
      {"--jit", &request->jit},
      {"--no-rpath", &request->no_rpath},
      {"--no-cache", &request->no_cache},
      {"--explain-cache", &request->explain_cache},
      {"--time", &context->timed},
      {"-MP", &request->empty_rules},
  };
  for (size_t i = 0; i < COUNT_OF(flags); i++) {
    if (!text_equal(word, flags[i].name)) continue;
    *flags[i].flag = true;
    return true;
  }
  return false;
}

static problem read_lto_parts(const char *value, struct device_options *device) {
  if (value[strspn(value, "0123456789")]) return "--lto-parts needs a number, or 0 to choose one";
  device->lto_parts = strtoul(value, NULL, 10);
  return NULL;
}

problem option_read(struct context *context, string_list words, size_t *index,
                    struct options *options) {
  struct arena *arena = context->arena;
  struct request *request = &options->request;
  if (read_flag(context, words.items[*index], options)) {
    /* nvcc's --time names a file for its figures. */
    if (text_equal(words.items[(*index)++], "--time") && *index < words.count &&
        (text_equal(words.items[*index], "-") || text_ends(words.items[*index], ".csv")))
      ++*index;
    return NULL;
  }
  const char *companion = NULL, *ignored = NULL, *parts = NULL, *spare = NULL;
  const struct {
    const char *name, **value;
  } valued[] = {
      {"--nvcc", &request->nvcc},       {"--depfile", &request->depfile},
      {"--group", &request->group},     {"--keep-object", &request->keep_object},
      {"--companion", &companion},      {"--ignore", &ignored},
      {"--lto-parts", &parts},          {"--spare", &spare},
      {"--program", &request->program},
  };
  for (size_t i = 0; i < COUNT_OF(valued); i++) {
    if (!option_value(words, index, valued[i].name, valued[i].value)) continue;
    if (!**valued[i].value) return text_format(arena, "%s needs a value", valued[i].name);
    if (companion && !strchr(companion, '=')) return "--companion needs LIBRARY=ARCHIVE";
    if (companion) PUSH(arena, request->companions, companion);
    if (ignored) PUSH(arena, request->ignored, ignored);
    if (spare) PUSH(arena, request->spares, spare);
    return parts ? read_lto_parts(parts, &request->device) : NULL;
  }
  return nvcc_option_read(arena, words, index, &request->device, &request->line);
}

/* nvcc too goes by the ending. */
static bool is_device_code(const char *word) {
  const char *ending = strrchr(word, '.');
  return ending && text_among(ending, ".fatbin .cubin .ptx") && path_is_file(word);
}

/* These were written for nvcc, and may have anything that it takes, for compiling too. */
static problem read_nvcc_flags(struct context *context, string_list given,
                               struct options *options) {
  struct request *request = &options->request;
  string_list words = {0}, files = {0};
  const struct request before = *request;
  problem failure = response_expand(context->arena, given, true, &words, &files);
  for (size_t i = 0; !failure && i < words.count;)
    failure = option_read(context, words, &i, options);
  request->device.unknown = before.device.unknown;
  request->device.unsupported = before.device.unsupported;
  request->device.cudart_words = before.device.cudart_words;
  /* Any other word may be the value of an option for compiling. */
  for (size_t i = before.line.inputs.count; i < request->line.inputs.count; i++)
    if (is_device_code(request->line.inputs.items[i].name))
      PUSH(context->arena, request->device_inputs, request->line.inputs.items[i].name);
  request->line.inputs = before.line.inputs;
  return failure;
}

static problem take_environment(struct context *context, const char *variable,
                                struct options *options) {
  const char *value = getenv(variable);
  string_list words = {0};
  problem failure = response_split(context->arena, bytes_of_text(value ? value : ""), &words);
  if (!failure) failure = read_nvcc_flags(context, words, options);
  return failure ? text_format(context->arena, "%s: %s", variable, failure) : NULL;
}

problem options_take_files(struct context *context, string_list *command, struct options *options) {
  string_list kept = {0};
  EACH (word, *command) {
    const char *path = text_after(*word, "--rdclink-options=");
    if (!path) {
      PUSH(context->arena, kept, *word);
      continue;
    }
    const char *file = text_format(context->arena, "@%s", path);
    problem failure = read_nvcc_flags(context, (string_list){&file, 1, 0}, options);
    if (failure) return failure;
  }
  *command = kept;
  return NULL;
}

int options_read_all(struct context *context, string_list arguments, struct options *options) {
  struct request *request = &options->request;
  struct link_line *line = &request->line;
  problem failure = take_environment(context, "NVCC_PREPEND_FLAGS", options);
  if (!failure) failure = options_take_files(context, &arguments, options);
  if (!failure)
    failure = response_expand(context->arena, arguments, true, &line->words, &line->response_files);
  if (failure) {
    diag_error(context, "%s", failure);
    return EXIT_FAILED;
  }
  for (size_t i = 0; !failure && i < line->words.count;) {
    if (!options->names_library || !option_value(line->words, &i, "--library", &request->binary))
      failure = option_read(context, line->words, &i, options);
  }
  if (!failure) failure = take_environment(context, "NVCC_APPEND_FLAGS", options);
  if (failure) return usage_error(context, "%s", failure);
  if (!line->inputs.count) return usage_error(context, "no inputs");
  return options_finish(context, options);
}

int options_finish(struct context *context, struct options *options) {
  struct arena *arena = context->arena;
  struct request *request = &options->request;
  struct device_options *device = &request->device;
  context->dry_run = device->dry_run;
  context->verbose = device->verbose || device->dry_run;
  context->no_warnings = device->no_warnings;
  if (device->unsupported.count)
    return usage_error(context, "%s does not apply to a device link", device->unsupported.items[0]);
  if (device->unknown.count && !device->forward_unknown)
    return usage_error(context, "unknown option %s", device->unknown.items[0]);
  arch_list archs = {0};
  problem failure = nvcc_real_archs(arena, device, &archs);
  if (failure) return usage_error(context, "%s", failure);
  request->no_image |= setting(NO_IMAGE_VARIABLE) != NULL;
  request->tries_lto |= setting(LTO_VARIABLE) != NULL;
  request->role.is_member = request->group != NULL;
  if (request->role.is_member && request->role.is_separate)
    return usage_error(context, "--group and --separate exclude each other");
  if (device->output_folder && request->line.output)
    request->line.output = path_join(arena, device->output_folder, request->line.output);
  if (device->host_compiler && !request->host_compiler.count) {
    const char *inside = path_join(arena, device->host_compiler, "gcc");
    PUSH(arena, request->host_compiler, path_is_program(inside) ? inside : device->host_compiler);
    list_append(arena, &request->host_compiler, request->line.target_flags);
  }
  return EXIT_OK;
}

static bool compile_device_code(struct context *context, const struct request *request,
                                struct link_line *line) {
  if (!line_has_sources(line)) return true;
  const struct toolkit *toolkit = toolkit_find(context, request->nvcc, true);
  if (!toolkit) return false;
  string_list compile = {0};
  LIST_ADD(context->arena, compile, toolkit->nvcc, "-rdc=true");
  list_append(context->arena, &compile, nvcc_arch_words(context->arena, &request->device));
  if (request->device.debug) PUSH(context->arena, compile, "-G");
  if (request->device.host_compiler)
    LIST_ADD(context->arena, compile, "-ccbin", request->device.host_compiler);
  return sources_compile(context, line, compile, false);
}

bool options_add_device_inputs(struct context *context, struct request *request) {
  struct arena *arena = context->arena;
  struct link_line line = {.words = request->device_inputs};
  for (size_t i = 0; i < line.words.count; i++)
    link_line_add_input(arena, &line, line.words.items[i], false, (struct word_range){i, i});
  if (!compile_device_code(context, request, &line)) return false;
  list_append(arena, &request->line.response_files, line.response_files);
  EACH (input, line.inputs) {
    input->words = (struct word_range){0};
    PUSH(arena, request->line.inputs, *input);
  }
  return true;
}

bool options_compile_sources(struct context *context, struct request *request) {
  return compile_device_code(context, request, &request->line) &&
         options_add_device_inputs(context, request);
}
