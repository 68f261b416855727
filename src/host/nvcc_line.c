#include "host/nvcc_line.h"

#include <stdlib.h>
#include <string.h>

#include "format/response_file.h"

/* Each group lists every spelling. These matter only to compiling, or to the host link. */
static const char ignored_valued[] =
    "--pre-include -include --define-macro -D --undefine-macro -U --include-path -I "
    "--system-include -isystem --archiver-binary -arbin --libdevice-directory -ldir "
    "--optimization-info -opt-info --optimize -O --Ofast-compile -Ofc --dopt -dopt --x -x --std "
    "-std --ftemplate-backtrace-limit -ftemplate-backtrace-limit --ftemplate-depth "
    "-ftemplate-depth --machine -m --archive-options -Xarchive -Xcudafe -Xcicc "
    "--static-global-template-stub -static-global-template-stub "
    "--device-entity-has-hidden-visibility -device-entity-has-hidden-visibility "
    "--fdevice-time-trace -fdevice-time-trace --keep-dir -keep-dir --time -time --run-args "
    "-run-args --dependency-target-name -MT --dependency-output -MF --entries -e --ftz -ftz "
    "--prec-div -prec-div --prec-sqrt -prec-sqrt --fmad -fmad --default-stream -default-stream "
    "--diag-error -diag-error --diag-suppress -diag-suppress --diag-warn -diag-warn "
    "--brief-diagnostics -brief-diag --jump-table-density -jtd --device-stack-protector "
    "-device-stack-protector --frandom-seed -frandom-seed --sanitize -sanitize --qpp-config "
    "-qpp-config --input-drive-prefix -idp --dependency-drive-prefix -ddp --drive-prefix -dp -z";
static const char ignored_flags[] =
    "--link -link --objdir-as-tempdir -objtemp --allow-unsupported-compiler "
    "-allow-unsupported-compiler --use-local-env -use-local-env --profile -pg --debug "
    "--gen-opt-lto -gen-opt-lto --no-exceptions -noeh --no-host-device-initializer-list "
    "-nohdinitlist --no-host-device-move-forward -nohdmoveforward --expt-relaxed-constexpr "
    "-expt-relaxed-constexpr --extended-lambda -extended-lambda --expt-extended-lambda "
    "-expt-extended-lambda --m64 --dont-use-profile -noprof --keep -keep --save-temps -save-temps "
    "--no-align-double --use_fast_math -use_fast_math --extra-device-vectorization "
    "-extra-device-vectorization --keep-device-functions -keep-device-functions --source-in-ptx "
    "-src-in-ptx --restrict -restrict --extensible-whole-program -ewp --display-error-number "
    "-err-no --no-display-error-number -no-err-no --relocatable-ptx -reloc-ptx --jobserver "
    "-jobserver -MD -MMD -MP --generate-dependencies-with-compile "
    "--generate-nonsystem-dependencies-with-compile --generate-dependency-targets -pthread "
    "-pthreads -rdynamic -pie -no-pie -pipe -s -pedantic -pedantic-errors --coverage -coverage "
    "-nostdlib -nodefaultlibs --no-device-link -nodlink --generate-line-info -lineinfo";
static const char stops[] =
    "--compile -c --device-c -dc --device-w -dw --preprocess -E --generate-dependencies -M "
    "--generate-nonsystem-dependencies -MM --cuda -cuda --ptx -ptx --optix-ir -optix-ir --ltoir "
    "-ltoir --lib -lib --version -V --help -h --list-gpu-code -code-ls --list-gpu-arch -arch-ls "
    "--clean-targets -clean --relocatable-link -r --augment-host-linker-script -aug-hls";
static const char valued[] =
    "--output-file -o --library -l --library-path -L --output-directory -odir --compiler-bindir "
    "-ccbin --cudart -cudart --cudadevrt -cudadevrt --target-directory -target-dir "
    "--compiler-options -Xcompiler --linker-options -Xlinker --ptxas-options -Xptxas "
    "--nvlink-options -Xnvlink --fatbin-options -Xfatbin --threads -t --split-compile "
    "-split-compile --split-compile-extended -split-compile-extended --gpu-architecture -arch "
    "--gpu-code -code --generate-code -gencode --relocatable-device-code -rdc --maxrregcount "
    "-maxrregcount --Werror -Werror --compress-mode -compress-mode --host-linker-script -hls";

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
  FOR_EACH (word, words)
    link_line_add_linker_word(reading->arena, reading->line, *word, reading->words);
}

/* Libraries among nvlink's options are inputs like any other. */
static void add_nvlink_words(const struct reading *reading, string_list words) {
  FOR_EACH (word, words) {
    if (text_starts(*word, "-L") || (text_starts(*word, "-l") && !text_equal(*word, "-lto")) ||
        reading->line->pending || text_ends(*word, ".a") || text_ends(*word, ".o"))
      add_linker_words(reading, (string_list){word, 1, 0});
    else if (text_among(*word, "-dlto --dlto -lto --link-time-opt"))
      reading->options->lto = true;
    else
      PUSH(reading->arena, reading->options->nvlink_flags, *word);
  }
}

static void add_compiler_words(const struct reading *reading, string_list words) {
  FOR_EACH (word, words) {
    if (text_starts(*word, "--sysroot=") || text_starts(*word, "--target="))
      PUSH(reading->arena, reading->line->target_flags, *word);
    if (text_equal(*word, "-shared")) reading->line->shared = true;
  }
}

static void apply_line_value(const struct reading *reading, const char *name, const char *value) {
  struct arena *arena = reading->arena;
  const string_list list = text_split(arena, value, ',');
  if (text_among(name, "--output-file -o")) reading->line->output = value;
  if (text_among(name, "--library-path -L"))
    list_append(arena, &reading->line->library_folders, list);
  if (text_among(name, "--library -l"))
    FOR_EACH (library, list)
      link_line_add_input(arena, reading->line, *library, true, reading->words);
  if (text_among(name, "--linker-options -Xlinker"))
    add_linker_words(reading, split_list(arena, value));
  if (text_among(name, "--compiler-options -Xcompiler"))
    add_compiler_words(reading, split_list(arena, value));
}

static problem apply_value(const struct reading *reading, const char *name, const char *value) {
  struct arena *arena = reading->arena;
  struct device_options *options = reading->options;
  apply_line_value(reading, name, value);
  if (text_among(name, "--gpu-architecture -arch")) options->arch = value;
  if (text_among(name, "--gpu-code -code")) PUSH(arena, options->codes, value);
  if (text_among(name, "--generate-code -gencode")) PUSH(arena, options->gencodes, value);
  if (text_among(name, "--output-directory -odir")) options->output_folder = value;
  if (text_among(name, "--compiler-bindir -ccbin")) options->host_compiler = value;
  if (text_among(name, "--target-directory -target-dir")) options->target_folder = value;
  if (text_among(name, "--cudadevrt -cudadevrt")) options->no_devrt = text_equal(value, "none");
  if (text_among(name, "--relocatable-device-code -rdc"))
    options->relocatable_code = text_equal(value, "true");
  if (text_among(name, "--cudart -cudart")) {
    options->cudart = value;
    options->cudart_words = reading->words;
  }
  if (text_among(name, "--nvlink-options -Xnvlink"))
    add_nvlink_words(reading, split_list(arena, value));
  if (text_among(name, "--fatbin-options -Xfatbin"))
    list_append(arena, &options->fatbinary_flags, split_list(arena, value));
  if (text_among(name, "--compress-mode -compress-mode"))
    PUSH(arena, options->fatbinary_flags, text_format(arena, "--compress-mode=%s", value));
  if (text_among(name, "--Werror -Werror") && strstr(value, "all-warnings"))
    PUSH(arena, options->nvlink_flags, "--warning-as-error");
  if (text_among(name, "--ptxas-options -Xptxas"))
    LIST_ADD(arena, options->lto_flags, "-Xptxas", text_join(arena, split_list(arena, value), " "));
  if (strstr(name, "-maxrregcount") || strstr(name, "-split-compile"))
    PUSH(arena, options->lto_flags, text_format(arena, "-%s=%s", name + strspn(name, "-"), value));
  if (text_among(name, "--host-linker-script -hls")) PUSH(arena, options->unsupported, name);
  if (!text_among(name, "--threads -t")) return NULL;
  options->threads = strtoul(value, NULL, 10);
  const bool is_number = *value && !value[strspn(value, "0123456789")] && strlen(value) < 6;
  return is_number ? NULL : text_format(arena, "%s needs a number, not %s", name, value);
}

static bool apply_flag(const struct reading *reading, const char *name) {
  struct device_options *options = reading->options;
  const struct {
    const char *spellings;
    bool *flag;
  } flags[] = {
      {"--device-link -dlink", &options->device_link},
      {"--dlink-time-opt -dlto --lto -lto", &options->lto},
      {"--device-debug -G", &options->debug},
      {"--disable-warnings -w", &options->no_warnings},
      {"--verbose -v", &options->verbose},
      {"--dry-run --dryrun -dryrun", &options->dry_run},
      {"--shared -shared", &reading->line->shared},
      {"--forward-unknown-to-host-compiler -forward-unknown-to-host-compiler "
       "--forward-unknown-to-host-linker -forward-unknown-to-host-linker "
       "--forward-unknown-opts -forward-unknown-opts",
       &options->forward_unknown},
  };
  for (size_t i = 0; i < COUNT_OF(flags); i++) {
    if (!text_among(name, flags[i].spellings)) continue;
    *flags[i].flag = true;
    return true;
  }
  if (text_among(name, "--cubin -cubin"))
    options->output_kind = OUTPUT_CUBIN;
  else if (text_among(name, "--fatbin -fatbin"))
    options->output_kind = OUTPUT_FATBIN;
  else if (text_among(name, "--resource-usage -res-usage"))
    PUSH(reading->arena, options->nvlink_flags, "-v");
  else if (text_among(name, "--no-compress -no-compress"))
    PUSH(reading->arena, options->fatbinary_flags, "-compress=false");
  else if (text_among(name, stops))
    PUSH(reading->arena, options->unsupported, name);
  else
    return text_among(name, ignored_flags);
  return true;
}

static bool is_host_flag(const char *word) {
  return (word[1] && strchr("fgmWODUIB", word[1])) || text_starts(word, "--W") ||
         text_starts(word, "-static") || text_starts(word, "-stdlib=") ||
         text_starts(word, "--sysroot=");
}

problem nvcc_option_read(struct arena *arena, string_list words, size_t *index,
                         struct device_options *options, struct link_line *line) {
  struct reading reading = {arena, options, line, {*index, *index}};
  const char *word = words.items[(*index)++];
  if (*word != '-') {
    link_line_add_input(arena, line, word, false, reading.words);
    return NULL;
  }
  if (apply_flag(&reading, word)) return NULL;
  const char *equals = strchr(word, '=');
  const char *name = equals ? text_copy(arena, word, (size_t)(equals - word)) : word;
  if (text_among(name, valued) || text_among(name, ignored_valued)) {
    if (equals) return apply_value(&reading, name, equals + 1);
    /* Alone, the host compiler's -Werror and -O have no value. */
    const bool has_next = *index < words.count;
    if (text_among(word, "-Werror -O") &&
        (!has_next || words.items[*index][0] == '-' || strchr(words.items[*index], '.')))
      return NULL;
    if (!has_next) return text_format(arena, "%s needs a value", word);
    reading.words.last = (*index)++;
    return apply_value(&reading, name, words.items[reading.words.last]);
  }
  const bool thread_count = word[1] == 't' && word[2] >= '0' && word[2] <= '9';
  if (word[1] == 'l' || word[1] == 'L' || thread_count)
    return apply_value(&reading, text_copy(arena, word, 2), word + 2);
  if (text_starts(word, "-Wl,"))
    add_linker_words(&reading, text_split(arena, text_after(word, "-Wl,"), ','));
  else if (!is_host_flag(word))
    PUSH(arena, options->unknown, word);
  return NULL;
}

problem nvcc_command_read(struct arena *arena, string_list command, struct device_options *options,
                          struct link_line *line) {
  *line = (struct link_line){.driver_end = link_line_driver_end(arena, command), .is_nvcc = true};
  problem failure = response_expand(arena, command, true, &line->words, &line->response_files);
  for (size_t i = line->driver_end; !failure && i < line->words.count;)
    failure = nvcc_option_read(arena, line->words, &i, options, line);
  line->not_a_link |= options->unsupported.count || options->dry_run ||
                      (options->output_kind != OUTPUT_OBJECT && !options->device_link);
  return failure;
}
