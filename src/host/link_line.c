#include "host/link_line.h"

#include <string.h>

#include "base/path.h"
#include "format/response_file.h"

/* Options whose value may be the next word, and so is no input. The linker's have no dashes,
 * since it takes one or two. */
static const char linker_valued[] =
    "L l o z h R T e u m y b f F I A G O Y soname rpath rpath-link library library-path output "
    "script entry undefined trace-symbol format Map version-script dynamic-list dependency-file "
    "plugin plugin-opt just-symbols defsym wrap init fini dynamic-linker exclude-libs sysroot "
    "export-dynamic-symbol export-dynamic-symbol-list retain-symbols-file require-defined filter "
    "auxiliary audit hash-style symbol-ordering-file out-implib mllvm";
static const char driver_valued[] =
    "-x -u -e -T -B -I -D -U -J -include -imacros -isystem -isysroot -idirafter -iquote -iprefix "
    "-MF -MT -MQ -Xassembler -Xpreprocessor -Xclang -mllvm --param -specs -wrapper -dumpbase "
    "-dumpbase-ext -dumpdir -aux-info -module -target --gcc-toolchain -fintrinsic-modules-path";
static const char driver_stops[] =
    "-c -S -E -M -MM -r -fsyntax-only -### --version --help -dumpversion -dumpmachine";

void link_line_add_input(struct arena *arena, struct link_line *line, const char *name,
                         bool is_library_name, struct word_range words) {
  PUSH(arena, line->inputs,
       (struct line_input){name, NULL, is_library_name, line->static_only, line->whole_archive,
                           words});
}

static void apply_value(struct arena *arena, struct link_line *line, const char *option,
                        const char *value, struct word_range words) {
  if (text_among(option, "l library")) link_line_add_input(arena, line, value, true, words);
  if (text_among(option, "L library-path")) PUSH(arena, line->library_folders, value);
  if (text_among(option, "o output")) line->output = value;
  if (text_among(option, "h soname")) line->soname = value;
  if (text_equal(option, "sysroot")) line->sysroot = value;
  if (text_equal(option, "dependency-file")) line->depfile = value;
  if (text_equal(option, "z") && text_among(value, "defs undefs"))
    line->no_undefined = *value == 'd';
  if (text_equal(option, "rpath-link"))
    list_append(arena, &line->rpath_links, text_split(arena, value, ':'));
  if (text_among(option, "R rpath")) {
    if (!line->rpaths.count) line->first_rpath = words.first;
    list_append(arena, &line->rpaths, text_split(arena, value, ':'));
  }
}

static void apply_flag(struct arena *arena, struct link_line *line, const char *option) {
  if (text_among(option, "Bstatic static dn non_shared")) line->static_only = true;
  if (text_among(option, "Bdynamic dy call_shared")) line->static_only = false;
  if (text_among(option, "whole-archive no-whole-archive")) line->whole_archive = *option == 'w';
  if (text_among(option, "shared Bshareable")) line->shared = true;
  if (text_among(option, "r relocatable version help")) line->not_a_link = true;
  if (text_equal(option, "no-undefined")) line->no_undefined = true;
  if (text_equal(option, "push-state"))
    PUSH(arena, line->saved_modes, (unsigned)(line->static_only | line->whole_archive << 1));
  if (text_equal(option, "pop-state") && line->saved_modes.count) {
    const unsigned modes = line->saved_modes.items[--line->saved_modes.count];
    line->static_only = modes & 1;
    line->whole_archive = modes & 2;
  }
}

void link_line_add_linker_word(struct arena *arena, struct link_line *line, const char *word,
                               struct word_range words) {
  if (line->pending) {
    apply_value(arena, line, line->pending, word,
                (struct word_range){line->pending_word, words.last});
    line->pending = NULL;
    return;
  }
  if (*word != '-') {
    link_line_add_input(arena, line, word, false, words);
    return;
  }
  const char *option = word + 1 + (word[1] == '-'), *equals = strchr(option, '=');
  const char *name = equals ? text_copy(arena, option, (size_t)(equals - option)) : option;
  if (!equals && text_among(name, linker_valued)) {
    line->pending = name;
    line->pending_word = words.first;
  } else if (equals && name[0] && name[1] && text_among(name, linker_valued)) {
    apply_value(arena, line, name, equals + 1, words);
  } else if (word[1] && strchr("lLzR", word[1])) {
    apply_value(arena, line, text_copy(arena, option, 1), option + 1, words);
  } else {
    apply_flag(arena, line, option);
  }
}

static bool names_input(const char *word) {
  static const char *const endings[] = {".o", ".a", ".so", ".obj", ".lo"};
  for (size_t i = 0; i < COUNT_OF(endings); i++)
    if (text_ends(word, endings[i])) return true;
  return strstr(path_name(word), ".so.");
}

/* "g++", "clang-18", "aarch64-linux-gnu-gcc", "mpicxx". */
static bool names_compiler(struct arena *arena, const char *word) {
  const string_list parts = text_split(arena, path_name(word), '-');
  FOR_EACH (part, parts)
    if (*word != '-' &&
        text_among(*part,
                   "cc c++ gcc g++ clang clang++ gfortran f95 flang nvcc nvc nvc++ nvfortran "
                   "icx icpx ifx mpicc mpicxx mpic++ mpiCC mpifort mpif90 CC ftn"))
      return true;
  return false;
}

/* Behind a launcher that has options of its own, such as `cmake -E time`. */
static size_t compiler_end(struct arena *arena, string_list command, size_t end) {
  if (names_compiler(arena, command.items[end - 1])) return end;
  for (size_t i = end; i < command.count && !names_input(command.items[i]); i++)
    if (names_compiler(arena, command.items[i]) && path_find_program(arena, command.items[i]) &&
        !text_equal(command.items[i - 1], "-x"))
      return i + 1;
  return end;
}

size_t link_line_driver_end(struct arena *arena, string_list command) {
  size_t end = 1;
  for (; end < command.count; end++) {
    const char *word = command.items[end];
    if (*word == '-' || *word == '@' || names_input(word)) break;
    /* `env NAME=value compiler` is a launcher too. */
    const char *equals = strchr(word, '=');
    const bool assignment =
        equals && !memchr(word, '/', (size_t)(equals - word)) && !path_is_file(word);
    if (!assignment &&
        (!path_find_program(arena, word) || (!strchr(word, '/') && path_is_file(word))))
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
  FOR_EACH (word, words) {
    const bool simple = **word && !strchr(*word, ',');
    struct word_range range =
        add_word(arena, line, simple ? text_format(arena, "-Wl,%s", *word) : "-Xlinker");
    if (!simple) range.last = add_word(arena, line, *word).last;
    link_line_add_linker_word(arena, line, *word, range);
  }
  return failure;
}

static void read_driver_word(struct arena *arena, struct link_line *line, const char *word,
                             struct word_range range) {
  const bool for_linker = *word != '-' || text_starts(word, "-l") || text_starts(word, "-L") ||
                          text_among(word, "-shared --shared -static");
  if (for_linker && (!line->pending || *word != '-'))
    link_line_add_linker_word(arena, line, word, range);
  if (text_among(word, driver_stops)) line->not_a_link = true;
  if (text_equal(word, "-static-pie")) line->static_only = true;
  if (text_starts(word, "-o")) line->output = word + 2;
  if (text_starts(word, "--output=")) line->output = strchr(word, '=') + 1;
  if (text_starts(word, "--sysroot=")) line->sysroot = strchr(word, '=') + 1;
  if (text_starts(word, "--sysroot=") || text_starts(word, "--target=") ||
      text_starts(word, "--gcc-toolchain="))
    PUSH(arena, line->target_flags, word);
}

problem link_line_read(struct arena *arena, string_list command, struct link_line *line) {
  *line = (struct link_line){.driver_end = link_line_driver_end(arena, command)};
  list_append(arena, &line->words, (string_list){command.items, line->driver_end, 0});
  string_list words = {0};
  problem failure = response_expand(
      arena, (string_list){command.items + line->driver_end, command.count - line->driver_end, 0},
      false, &words, &line->response_files);
  /* The driver applies -static to the whole line, wherever it stands. */
  line->static_only = list_has(words, "-static");
  for (size_t i = 0; !failure && i < words.count; i++) {
    const char *word = words.items[i];
    const bool has_next = i + 1 < words.count;
    if (text_starts(word, "-Wl,")) {
      failure = add_for_linker(arena, line, text_split(arena, text_after(word, "-Wl,"), ','));
    } else if (has_next && text_equal(word, "-Xlinker")) {
      failure = add_for_linker(arena, line, (string_list){&words.items[++i], 1, 0});
    } else if (has_next && text_among(word, "-o -l -L -z -rpath --sysroot --output")) {
      const struct word_range range = {add_word(arena, line, word).first,
                                       add_word(arena, line, words.items[++i]).last};
      apply_value(arena, line, word + strspn(word, "-"), words.items[i], range);
      if (text_equal(word, "--sysroot")) LIST_ADD(arena, line->target_flags, word, words.items[i]);
    } else if (has_next && text_among(word, driver_valued)) {
      i++;
      LIST_ADD(arena, line->words, word, words.items[i]);
      if (text_equal(word, "-target")) LIST_ADD(arena, line->target_flags, word, words.items[i]);
    } else {
      read_driver_word(arena, line, word, add_word(arena, line, word));
    }
  }
  /* Build systems put their link launchers in front of ar and ranlib too. */
  if (!line->output && !names_compiler(arena, command.items[line->driver_end - 1]))
    line->not_a_link = true;
  return failure;
}
