#include "host/nvcc_line.h"

#include <stdlib.h>
#include <string.h>

#include "base/path.h"
#include "format/nvcc_options.h"
#include "format/response_file.h"

struct reading {
  struct arena *arena;
  struct device_options *options;
  struct link_line *line;
  struct word_range words;
};

/* nvcc splits such a value at commas, and then a shell splits it at spaces. */
static string_list split_list(struct arena *arena, const char *value) {
  char *text = text_copy(arena, value, strlen(value));
  for (char *c = text; *c; c++)
    if (*c == ',' && (c == text || c[-1] != '\\')) *c = ' ';
  string_list words = {0};
  if (response_split(arena, bytes_of_text(text), &words)) return text_split(arena, value, ',');
  return words;
}

static void add_linker_words(const struct reading *reading, string_list words) {
  EACH (word, words)
    link_line_add_linker_word(reading->arena, reading->line, *word, reading->words);
}

static bool names_library(const char *word) {
  const char *value;
  const struct host_option *option = linker_option_find(word, &value);
  if (*word != '-') return text_ends(word, ".a") || text_ends(word, ".o");
  return option && (option->meaning == HOST_LIBRARY || option->meaning == HOST_LIBRARY_PATH);
}

/* Libraries among nvlink's options are inputs like any other. */
static void add_nvlink_words(const struct reading *reading, string_list words) {
  EACH (word, words) {
    if (text_among(*word, "-dlto --dlto -lto --link-time-opt"))
      reading->options->lto = true;
    else if (reading->line->pending || names_library(*word))
      add_linker_words(reading, (string_list){word, 1, 0});
    else
      PUSH(reading->arena, reading->options->nvlink_flags, *word);
  }
}

/* Files of options are read here, so that the cache and the depfile know what they hold. */
static problem add_tool_options(const struct reading *reading, enum nvcc_meaning meaning,
                                const char *value) {
  struct arena *arena = reading->arena;
  struct device_options *options = reading->options;
  string_list words = {0};
  problem failure = response_expand(arena, split_list(arena, value), true, &words,
                                    &reading->line->response_files);
  if (meaning == NVCC_NVLINK_OPTIONS) add_nvlink_words(reading, words);
  if (meaning == NVCC_FATBIN_OPTIONS) list_append(arena, &options->fatbinary_flags, words);
  if (meaning == NVCC_PTXAS_OPTIONS)
    LIST_ADD(arena, options->lto_flags, "-Xptxas", text_join(arena, words, " "));
  return failure;
}

static problem add_compiler_words(const struct reading *reading, string_list words) {
  if (reading->line->is_nvcc)
    return link_line_add_driver_words(reading->arena, reading->line, words, reading->words);
  /* A device link by itself takes no inputs from the host compiler's options. */
  EACH (word, words) {
    if (text_starts(*word, "--sysroot=") || text_starts(*word, "--target="))
      PUSH(reading->arena, reading->line->target_flags, *word);
    if (text_equal(*word, "-shared")) reading->line->shared = true;
  }
  return NULL;
}

static problem add_linker_options(const struct reading *reading, string_list given) {
  string_list words = {0};
  problem failure =
      response_expand(reading->arena, given, false, &words, &reading->line->response_files);
  add_linker_words(reading, words);
  return failure;
}

static problem apply_to_line(const struct reading *reading, enum nvcc_meaning meaning,
                             const char *value) {
  struct arena *arena = reading->arena;
  struct link_line *line = reading->line;
  const string_list list = text_split(arena, value, ',');
  switch (meaning) {
  case NVCC_OUTPUT: line->output = value; break;
  case NVCC_SHARED: line->shared = true; break;
  case NVCC_LIBRARY_PATH: list_append(arena, &line->library_folders, list); break;
  case NVCC_LINKER_OPTIONS: return add_linker_options(reading, split_list(arena, value));
  case NVCC_COMPILER_OPTIONS: return add_compiler_words(reading, split_list(arena, value));
  case NVCC_NVLINK_OPTIONS:
  case NVCC_FATBIN_OPTIONS:
  case NVCC_PTXAS_OPTIONS: return add_tool_options(reading, meaning, value);
  case NVCC_LANGUAGE:
    line->language = value;
    line->language_words = reading->words;
    break;
  case NVCC_LIBRARY:
    EACH (library, list) link_line_add_input(arena, line, *library, true, reading->words);
    break;
  default: break;
  }
  return NULL;
}

static void apply_to_tools(const struct reading *reading, const struct nvcc_option *option,
                           const char *value) {
  struct arena *arena = reading->arena;
  struct device_options *options = reading->options;
  switch (option->meaning) {
  case NVCC_RESOURCE_USAGE: PUSH(arena, options->nvlink_flags, "-v"); break;
  case NVCC_NO_COMPRESS: PUSH(arena, options->fatbinary_flags, "-compress=false"); break;
  case NVCC_COMPRESS_MODE:
    PUSH(arena, options->fatbinary_flags, text_format(arena, "%s=%s", option->long_name, value));
    break;
  case NVCC_WERROR:
    if (strstr(value, "all-warnings")) PUSH(arena, options->nvlink_flags, "--warning-as-error");
    break;
  case NVCC_LTO_OPTION:
    PUSH(arena, options->lto_flags, text_format(arena, "%s=%s", option->short_name, value));
    break;
  default: break;
  }
}

static void apply_to_settings(const struct reading *reading, enum nvcc_meaning meaning,
                              const char *value) {
  struct device_options *options = reading->options;
  switch (meaning) {
  case NVCC_ARCH: options->arch = value; break;
  case NVCC_CODE: PUSH(reading->arena, options->codes, value); break;
  case NVCC_GENCODE: PUSH(reading->arena, options->gencodes, value); break;
  case NVCC_OUTPUT_FOLDER: options->output_folder = value; break;
  case NVCC_HOST_COMPILER: options->host_compiler = value; break;
  case NVCC_TARGET_FOLDER: options->target_folder = value; break;
  case NVCC_CUDADEVRT: options->no_devrt = text_equal(value, "none"); break;
  case NVCC_RDC: options->relocatable_code = text_equal(value, "true"); break;
  case NVCC_THREADS: options->threads = strtoul(value, NULL, 10); break;
  case NVCC_DEVICE_LINK: options->device_link = true; break;
  case NVCC_LTO: options->lto = true; break;
  case NVCC_DEBUG: options->debug = true; break;
  case NVCC_NO_WARNINGS: options->no_warnings = true; break;
  case NVCC_VERBOSE: options->verbose = true; break;
  case NVCC_DRY_RUN: options->dry_run = true; break;
  case NVCC_FORWARD_UNKNOWN: options->forward_unknown = true; break;
  case NVCC_CUBIN: options->output_kind = OUTPUT_CUBIN; break;
  case NVCC_FATBIN: options->output_kind = OUTPUT_FATBIN; break;
  case NVCC_CUDART:
    options->cudart = value;
    options->cudart_words = reading->words;
    break;
  default: break;
  }
}

/* `name` is the option as the user wrote it. A flag has the value "". */
static problem apply(const struct reading *reading, const struct nvcc_option *option,
                     const char *name, const char *value) {
  problem failure = apply_to_line(reading, option->meaning, value);
  apply_to_tools(reading, option, value);
  apply_to_settings(reading, option->meaning, value);
  if (option->meaning == NVCC_NOT_A_LINK) PUSH(reading->arena, reading->options->unsupported, name);
  const bool is_number = *value && !value[strspn(value, "0123456789")] && strlen(value) < 6;
  if (option->meaning != NVCC_THREADS || is_number) return failure;
  return text_format(reading->arena, "%s needs a number, not %s", name, value);
}

static bool is_host_flag(const char *word) {
  return (word[1] && strchr("fgmWODUIB", word[1])) || text_starts(word, "--W") ||
         text_starts(word, "-static") || text_starts(word, "-stdlib=") ||
         text_starts(word, "--sysroot=");
}

/* Without `on_line`, the words are not among those of the line. */
static problem read_word(struct reading reading, string_list words, size_t *index, bool on_line) {
  struct arena *arena = reading.arena;
  if (on_line) reading.words = (struct word_range){*index, *index};
  const char *word = words.items[(*index)++];
  if (*word != '-') {
    link_line_add_input(arena, reading.line, word, false, reading.words);
    return NULL;
  }
  const char *value;
  const struct nvcc_option *option = nvcc_option_find(word, &value);
  if (!option) {
    if (text_starts(word, "-Wl,"))
      return add_linker_options(&reading, text_split(arena, text_after(word, "-Wl,"), ','));
    if (!is_host_flag(word)) PUSH(arena, reading.options->unknown, word);
    return NULL;
  }
  const char *name = word[1] == '-' ? option->long_name : option->short_name;
  if (value || option->value == NVCC_FLAG) return apply(&reading, option, name, value ? value : "");
  const char *next = *index < words.count ? words.items[*index] : NULL;
  if (option->value == NVCC_OPTIONAL_VALUE && name == option->short_name &&
      (!next || *next == '-' || strchr(next, '.')))
    return NULL;
  if (!next) return text_format(arena, "%s needs a value", word);
  if (on_line) reading.words.last = *index;
  ++*index;
  return apply(&reading, option, name, next);
}

problem nvcc_option_read(struct arena *arena, string_list words, size_t *index,
                         struct device_options *options, struct link_line *line) {
  return read_word((struct reading){arena, options, line, {0}}, words, index, true);
}

static problem read_environment(struct reading reading, const char *variable) {
  const char *value = getenv(variable);
  string_list given = {0}, words = {0};
  problem failure = response_split(reading.arena, bytes_of_text(value ? value : ""), &given);
  if (!failure)
    failure = response_expand(reading.arena, given, true, &words, &reading.line->response_files);
  for (size_t i = 0; !failure && i < words.count;) failure = read_word(reading, words, &i, false);
  return failure ? text_format(reading.arena, "%s: %s", variable, failure) : NULL;
}

const char *nvcc_of_command(struct arena *arena, string_list command) {
  const size_t end = link_line_driver_end(arena, command);
  for (size_t i = 0; i < end; i++) {
    const char *name = path_name(command.items[i]);
    if (text_equal(name, "nvcc") || text_starts(name, "nvcc-") || text_starts(name, "rdclink-nvcc"))
      return command.items[i];
  }
  return NULL;
}

problem nvcc_command_read(struct arena *arena, string_list command, struct device_options *options,
                          struct link_line *line) {
  *line = (struct link_line){.driver_end = link_line_driver_end(arena, command), .is_nvcc = true};
  const struct reading reading = {arena, options, line, {0}};
  problem failure = response_expand(arena, command, true, &line->words, &line->response_files);
  if (!failure) failure = read_environment(reading, "NVCC_PREPEND_FLAGS");
  for (size_t i = line->driver_end; !failure && i < line->words.count;)
    failure = read_word(reading, line->words, &i, true);
  if (!failure) failure = read_environment(reading, "NVCC_APPEND_FLAGS");
  line->not_a_link |= options->unsupported.count || options->dry_run ||
                      (options->output_kind != OUTPUT_OBJECT && !options->device_link);
  return failure;
}

string_list nvcc_compile_command(struct arena *arena, const struct link_line *line) {
  bool *skipped = arena_alloc(arena, line->words.count + 1);
  EACH (input, line->inputs)
    for (size_t i = input->words.first; i <= input->words.last; i++) skipped[i] = true;
  skipped[0] = false;
  string_list command = {0};
  for (size_t i = 0; i < line->words.count; i++) {
    const char *value;
    const struct nvcc_option *option = nvcc_option_find(line->words.items[i], &value);
    const enum nvcc_meaning meaning = option ? option->meaning : NVCC_NOTHING;
    const bool names_output = meaning == NVCC_OUTPUT || meaning == NVCC_OUTPUT_FOLDER;
    if (names_output && !value) skipped[i + 1] = true;
    if (!skipped[i] && !names_output && meaning != NVCC_DEVICE_LINK && meaning != NVCC_LINK)
      PUSH(arena, command, line->words.items[i]);
  }
  return command;
}

const char *nvcc_device_link_output(const struct device_options *options) {
  static const char *const names[] = {"a_dlink.o", "a_dlink.cubin", "a_dlink.fatbin"};
  return names[options->output_kind];
}
