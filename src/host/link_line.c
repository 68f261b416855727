#include "host/link_line.h"

#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "format/elf_file.h"
#include "format/response_file.h"
#include "toolkit/compiler.h"

void link_line_add_input(struct arena *arena, struct link_line *line, const char *name,
                         bool is_library_name, struct word_range words) {
  PUSH(arena, line->inputs,
       (struct line_input){name, NULL, is_library_name, line->mode.static_only,
                           line->mode.whole_archive, words});
}

static void apply_mode(struct arena *arena, struct link_line *line, enum host_meaning meaning) {
  struct input_mode *mode = &line->mode;
  switch (meaning) {
  case HOST_STATIC: mode->static_only = true; break;
  case HOST_DYNAMIC: mode->static_only = false; break;
  case HOST_WHOLE_ARCHIVE: mode->whole_archive = true; break;
  case HOST_NO_WHOLE_ARCHIVE: mode->whole_archive = false; break;
  case HOST_PUSH_STATE: PUSH(arena, line->saved_modes, *mode); break;
  case HOST_POP_STATE:
    if (line->saved_modes.count) *mode = line->saved_modes.items[--line->saved_modes.count];
    break;
  default: break;
  }
}

/* A flag has the value "". */
static void apply(struct arena *arena, struct link_line *line, enum host_meaning meaning,
                  const char *value, struct word_range words) {
  switch (meaning) {
  case HOST_LIBRARY: link_line_add_input(arena, line, value, true, words); break;
  case HOST_LIBRARY_PATH: PUSH(arena, line->library_folders, value); break;
  case HOST_SCRIPT: PUSH(arena, line->scripts, value); break;
  case HOST_OUTPUT: line->output = value; break;
  case HOST_SONAME: line->soname = value; break;
  case HOST_SYSROOT: line->sysroot = value; break;
  case HOST_DEPFILE: line->depfile = value; break;
  case HOST_FORMAT: line->raw_data = text_equal(value, "binary"); break;
  case HOST_SHARED: line->shared = true; break;
  case HOST_NOT_A_LINK: line->not_a_link = true; break;
  case HOST_NO_UNDEFINED: line->no_undefined = true; break;
  case HOST_RPATH_LINK:
    list_append(arena, &line->rpath_links, text_split(arena, value, ':'));
    break;
  case HOST_KEYWORD:
    if (text_among(value, "defs undefs")) line->no_undefined = text_equal(value, "defs");
    break;
  case HOST_RPATH:
    if (!line->rpaths.count) line->first_rpath = words.first;
    list_append(arena, &line->rpaths, text_split(arena, value, ':'));
    break;
  default: apply_mode(arena, line, meaning);
  }
}

void link_line_add_linker_word(struct arena *arena, struct link_line *line, const char *word,
                               struct word_range words) {
  if (line->pending) {
    apply(arena, line, line->pending->meaning, word,
          (struct word_range){line->pending_word, words.last});
    line->pending = NULL;
    return;
  }
  const char *value;
  const struct host_option *option = linker_option_find(word, &value);
  if (*word != '-') {
    if (!line->raw_data) link_line_add_input(arena, line, word, false, words);
  } else if (option && option->value != HOST_FLAG && !value) {
    line->pending = option;
    line->pending_word = words.first;
  } else if (option) {
    apply(arena, line, option->meaning, value ? value : "", words);
  }
}

string_list link_line_inherited_run_path(struct arena *arena, const struct link_line *line) {
  return line->rpaths.count ? (string_list){0} : environment_folders(arena, "LD_RUN_PATH");
}

bool link_line_names_binary(const char *word) {
  static const char *const endings[] = {".o", ".a", ".so", ".obj", ".lo"};
  for (size_t i = 0; i < COUNT_OF(endings); i++)
    if (text_ends(word, endings[i])) return true;
  return strstr(path_name(word), ".so.");
}

/* "g++", "clang-18", "aarch64-linux-gnu-gcc", "mpicxx". */
static bool names_compiler(struct arena *arena, const char *word) {
  EACH (part, text_split(arena, path_name(word), '-'))
    if (*word != '-' &&
        text_among(*part,
                   "cc c++ gcc g++ clang clang++ gfortran f95 flang nvcc nvc nvc++ nvfortran "
                   "icx icpx ifx mpicc mpicxx mpic++ mpiCC mpifort mpif90 CC ftn"))
      return true;
  return false;
}

/* On some mounts every file is executable, so the contents must tell a program from an input. */
static bool names_program(struct arena *arena, const char *word) {
  const char *path = path_find_program(arena, word);
  struct bytes contents;
  struct elf_file file;
  struct elf_dynamic dynamic;
  if (!path) return false;
  if (!path_is_file(word) || file_map(arena, path, &contents) || bytes_start(contents, "#!"))
    return true;
  if (elf_file_open(arena, contents, &file) || elf_file_dynamic(arena, &file, &dynamic))
    return false;
  return file.header.e_type == ET_EXEC || dynamic.is_program;
}

/* Behind a launcher that has options of its own, such as `cmake -E time`. */
static size_t compiler_end(struct arena *arena, string_list command, size_t end) {
  if (names_compiler(arena, command.items[end - 1])) return end;
  for (size_t i = end; i < command.count && !link_line_names_binary(command.items[i]); i++)
    if (names_compiler(arena, command.items[i]) && names_program(arena, command.items[i]) &&
        !text_equal(command.items[i - 1], "-x"))
      return i + 1;
  return end;
}

size_t link_line_driver_end(struct arena *arena, string_list command) {
  size_t end = 1;
  for (; end < command.count; end++) {
    const char *word = command.items[end];
    if (*word == '-' || *word == '@' || link_line_names_binary(word)) break;
    /* `env NAME=value compiler` is a launcher too. */
    const char *equals = strchr(word, '=');
    const bool assignment =
        equals && !memchr(word, '/', (size_t)(equals - word)) && !path_is_file(word);
    if (!assignment && (!names_program(arena, word) || (!strchr(word, '/') && path_is_file(word))))
      break;
  }
  return compiler_end(arena, command, end);
}

static struct word_range add_word(struct arena *arena, struct link_line *line, const char *word) {
  PUSH(arena, line->words, word);
  return (struct word_range){line->words.count - 1, line->words.count - 1};
}

static problem add_for_linker(struct arena *arena, struct link_line *line, string_list given) {
  string_list words = {0};
  problem failure = response_expand(arena, given, false, &words, &line->response_files);
  EACH (word, words) {
    const bool simple = **word && !strchr(*word, ',');
    struct word_range range =
        add_word(arena, line, simple ? text_format(arena, "-Wl,%s", *word) : "-Xlinker");
    if (!simple) range.last = add_word(arena, line, *word).last;
    link_line_add_linker_word(arena, line, *word, range);
  }
  return failure;
}

/* Reads the option or input at words[*index], and moves `index` past it. */
static problem read_driver_word(struct arena *arena, struct link_line *line, string_list words,
                                size_t *index) {
  const size_t first = (*index)++;
  const char *word = words.items[first], *value;
  const struct host_option *option = driver_option_find(word, &value);
  if (option && (option->value & HOST_NEXT) && !value && *index < words.count)
    value = words.items[(*index)++];
  const bool complete = option && (value || option->value == HOST_FLAG);
  const enum host_meaning meaning = complete ? option->meaning : HOST_NOTHING;
  if (!value) value = "";
  if (meaning == HOST_LINKER_LIST)
    return add_for_linker(arena, line, text_split(arena, value, ','));
  if (meaning == HOST_LINKER_WORD) return add_for_linker(arena, line, (string_list){&value, 1, 0});
  const string_list given = {words.items + first, *index - first, 0};
  const struct word_range range = {line->words.count, line->words.count + given.count - 1};
  list_append(arena, &line->words, given);
  if (meaning == HOST_SYSROOT || meaning == HOST_TARGET)
    list_append(arena, &line->target_flags, given);
  if (*word == '-')
    apply(arena, line, meaning, value, range);
  else
    link_line_add_linker_word(arena, line, word, range);
  return NULL;
}

problem link_line_add_driver_words(struct arena *arena, struct link_line *line, string_list words,
                                   struct word_range range) {
  const string_list own_words = line->words;
  const size_t known = line->inputs.count;
  string_list expanded = {0};
  line->words = (string_list){0};
  problem failure = response_expand(arena, words, false, &expanded, &line->response_files);
  for (size_t i = 0; !failure && i < expanded.count;)
    failure = read_driver_word(arena, line, expanded, &i);
  for (size_t i = known; i < line->inputs.count; i++) line->inputs.items[i].words = range;
  line->words = own_words;
  return failure;
}

/* Build systems put their link launchers in front of ar and ranlib too, which take none of this. */
static bool speaks_as_a_link(const struct link_line *line) {
  EACH (word, line->words)
    if (text_starts(*word, "-Wl,")) return true;
  EACH (input, line->inputs)
    if (input->is_library_name && line->library_folders.count) return true;
  return line->output;
}

problem link_line_read(struct arena *arena, string_list command, struct link_line *line) {
  *line = (struct link_line){.driver_end = link_line_driver_end(arena, command)};
  list_append(arena, &line->words, (string_list){command.items, line->driver_end, 0});
  const string_list given = {command.items + line->driver_end, command.count - line->driver_end, 0};
  string_list words = {0};
  problem failure = response_expand(arena, given, false, &words, &line->response_files);
  /* The other words may still show that this is no link. */
  if (failure) words = given;
  /* The driver applies -static to the whole line, wherever it stands. */
  line->mode.static_only = list_has(words, "-static");
  for (size_t i = 0; i < words.count;) {
    problem unread = read_driver_word(arena, line, words, &i);
    if (!failure) failure = unread;
  }
  if (!speaks_as_a_link(line) && !names_compiler(arena, command.items[line->driver_end - 1]))
    line->not_a_link = true;
  return failure;
}
