/* What a link command says about its inputs. A compiler driver passes most of it on to the linker,
 * so driver words and linker words feed one description. */
#pragma once

#include "host/host_options.h"

/* The words of the command that say something: from `first` to `last`. What comes from the
 * environment has the range 0 to 0, which no edit touches. */
struct word_range {
  size_t first, last;
};

struct line_input {
  const char *name;
  const char *source;   /* that it was just compiled from, or NULL */
  bool is_library_name; /* -lname, or -l:file */
  bool static_only;     /* under -Bstatic */
  bool whole_archive;
  struct word_range words;
};

/* How the linker treats the inputs that follow. */
struct input_mode {
  bool static_only, whole_archive;
};

struct link_line {
  string_list words;    /* with response files expanded and -Wl lists split */
  size_t driver_end;    /* the words before it name the launchers and the compiler */
  string_list launcher; /* of the project's, if the CMake package has set it apart from `words` */
  bool is_nvcc;
  bool is_wrapper; /* it only leads to nvcc: see nvcc_wrapper.h */
  bool not_a_link; /* compiles only, links partly, or prints something */
  const char *output, *soname, *sysroot, *depfile; /* NULL for none */
  bool shared, no_undefined;
  ARRAY(struct line_input) inputs;
  string_list library_folders, rpaths, rpath_links;
  size_t first_rpath; /* the word that starts it */
  string_list response_files;
  string_list scripts;              /* of -T */
  string_list target_flags;         /* that choose the machine to compile for */
  const char *language;             /* of nvcc's -x, which holds for every file; NULL for none */
  struct word_range language_words; /* these remain once sources_compile has cleared it */
  /* While reading. */
  const struct host_option *pending; /* a linker option that waits for its value */
  size_t pending_word;
  bool raw_data; /* under --format=binary */
  struct input_mode mode;
  ARRAY(struct input_mode) saved_modes;
};

void link_line_add_input(struct arena *arena, struct link_line *line, const char *name,
                         bool is_library_name, struct word_range words);
void link_line_add_linker_word(struct arena *arena, struct link_line *line, const char *word,
                               struct word_range words);
/* Reads words that nvcc passes on to the host compiler, all from the one option at `range`. */
problem link_line_add_driver_words(struct arena *arena, struct link_line *line, string_list words,
                                   struct word_range range);
/* The folders of LD_RUN_PATH, which the linker reads only if the line has no -rpath. */
string_list link_line_inherited_run_path(struct arena *arena, const struct link_line *line);
/* Whether a compiler would take a file of this name for an object or a library. */
bool link_line_names_binary(const char *word);
/* The number of words that name launchers and the compiler. */
size_t link_line_driver_end(struct arena *arena, string_list command);
/* Reads the command of GCC, Clang, gfortran, or a wrapper around one. */
problem link_line_read(struct arena *arena, string_list command, struct link_line *line);
