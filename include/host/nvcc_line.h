/* nvcc's command line, as far as a link is concerned. */
#pragma once

#include "format/arch.h"
#include "host/link_line.h"

enum output_kind { OUTPUT_OBJECT, OUTPUT_CUBIN, OUTPUT_FATBIN };

struct device_options {
  const char *arch;     /* of -arch */
  string_list codes;    /* of -code */
  string_list gencodes; /* of -gencode */
  bool lto, debug, no_devrt, no_warnings, verbose, dry_run;
  bool device_link;      /* -dlink */
  bool relocatable_code; /* -rdc=true */
  bool forward_unknown;
  enum output_kind output_kind;
  string_list nvlink_flags, fatbinary_flags;
  string_list lto_flags; /* for nvlink, when it compiles */
  const char *host_compiler, *output_folder, *target_folder, *cudart;
  struct word_range cudart_words;
  size_t threads;   /* 0 for no limit */
  size_t lto_parts; /* the most; 0 for no limit */
  string_list unknown, unsupported;
};

/* Reads the option or input at words[*index], and moves `index` past it. The ranges that `line`
 * gets refer to `words`. */
problem nvcc_option_read(struct arena *arena, string_list words, size_t *index,
                         struct device_options *options, struct link_line *line);
/* The word that names nvcc, behind any launchers; NULL for another compiler. */
const char *nvcc_of_command(struct arena *arena, string_list command);
/* Reads a whole nvcc command. */
problem nvcc_command_read(struct arena *arena, string_list command, struct device_options *options,
                          struct link_line *line);
/* The nvcc of a link line, with everything but its inputs, its output and the phase to run. */
string_list nvcc_compile_command(struct arena *arena, const struct link_line *line);
/* What -dlink writes if no -o is given. */
const char *nvcc_device_link_output(const struct device_options *options);

bool nvcc_archs_given(const struct device_options *options);
/* Whether -arch is `all`, `all-major` or `native`, which only nvcc can expand. */
bool nvcc_arch_is_keyword(const struct device_options *options);
/* The architectures to link machine code for. A keyword adds none. */
problem nvcc_real_archs(struct arena *arena, const struct device_options *options,
                        arch_list *archs);
/* Those that the source is compiled for. A keyword adds none. */
arch_list nvcc_virtual_archs(struct arena *arena, const struct device_options *options);
/* The options that give the architectures, for another run of nvcc. */
string_list nvcc_arch_words(struct arena *arena, const struct device_options *options);
