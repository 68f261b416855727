#include "format/nvcc_options.h"

#include <ctype.h>

static const struct nvcc_option options[] = {
    {"--gpu-architecture", "-arch", NVCC_VALUE, NVCC_ARCH},
    {"--gpu-code", "-code", NVCC_VALUE, NVCC_CODE},
    {"--generate-code", "-gencode", NVCC_VALUE, NVCC_GENCODE},
    {"--device-link", "-dlink", NVCC_FLAG, NVCC_DEVICE_LINK},
    {"--link", "-link", NVCC_FLAG, NVCC_LINK},
    {"--relocatable-device-code", "-rdc", NVCC_VALUE, NVCC_RDC},
    {"--dlink-time-opt", "-dlto", NVCC_FLAG, NVCC_LTO},
    {"--lto", "-lto", NVCC_FLAG, NVCC_LTO},
    {"--device-debug", "-G", NVCC_FLAG, NVCC_DEBUG},
    {"--output-file", "-o", NVCC_VALUE, NVCC_OUTPUT},
    {"--output-directory", "-odir", NVCC_VALUE, NVCC_OUTPUT_FOLDER},
    {"--x", "-x", NVCC_VALUE, NVCC_LANGUAGE},
    {"--cubin", "-cubin", NVCC_FLAG, NVCC_CUBIN},
    {"--fatbin", "-fatbin", NVCC_FLAG, NVCC_FATBIN},
    {"--shared", "-shared", NVCC_FLAG, NVCC_SHARED},
    {"--library", "-l", NVCC_JOINED_VALUE, NVCC_LIBRARY},
    {"--library-path", "-L", NVCC_JOINED_VALUE, NVCC_LIBRARY_PATH},
    {"--options-file", "-optf", NVCC_VALUE, NVCC_OPTIONS_FILE},
    {"--compiler-bindir", "-ccbin", NVCC_VALUE, NVCC_HOST_COMPILER},
    {"--cudart", "-cudart", NVCC_VALUE, NVCC_CUDART},
    {"--cudadevrt", "-cudadevrt", NVCC_VALUE, NVCC_CUDADEVRT},
    {"--target-directory", "-target-dir", NVCC_VALUE, NVCC_TARGET_FOLDER},
    {"--compiler-options", "-Xcompiler", NVCC_VALUE, NVCC_COMPILER_OPTIONS},
    {"--linker-options", "-Xlinker", NVCC_VALUE, NVCC_LINKER_OPTIONS},
    {"--ptxas-options", "-Xptxas", NVCC_VALUE, NVCC_PTXAS_OPTIONS},
    {"--nvlink-options", "-Xnvlink", NVCC_VALUE, NVCC_NVLINK_OPTIONS},
    {"--fatbin-options", "-Xfatbin", NVCC_VALUE, NVCC_FATBIN_OPTIONS},
    {"--compress-mode", "-compress-mode", NVCC_VALUE, NVCC_COMPRESS_MODE},
    {"--no-compress", "-no-compress", NVCC_FLAG, NVCC_NO_COMPRESS},
    {"--threads", "-t", NVCC_JOINED_VALUE, NVCC_THREADS},
    {"--split-compile", "-split-compile", NVCC_VALUE, NVCC_LTO_OPTION},
    {"--split-compile-extended", "-split-compile-extended", NVCC_VALUE, NVCC_LTO_OPTION},
    {"--maxrregcount", "-maxrregcount", NVCC_VALUE, NVCC_LTO_OPTION},
    {"--resource-usage", "-res-usage", NVCC_FLAG, NVCC_RESOURCE_USAGE},
    {"--Werror", "-Werror", NVCC_OPTIONAL_VALUE, NVCC_WERROR},
    {"--disable-warnings", "-w", NVCC_FLAG, NVCC_NO_WARNINGS},
    {"--verbose", "-v", NVCC_FLAG, NVCC_VERBOSE},
    {"--dryrun", "-dryrun", NVCC_FLAG, NVCC_DRY_RUN},
    {"--dry-run", "", NVCC_FLAG, NVCC_DRY_RUN},
    {"--forward-unknown-to-host-compiler", "-forward-unknown-to-host-compiler", NVCC_FLAG,
     NVCC_FORWARD_UNKNOWN},
    {"--forward-unknown-to-host-linker", "-forward-unknown-to-host-linker", NVCC_FLAG,
     NVCC_FORWARD_UNKNOWN},
    {"--forward-unknown-opts", "-forward-unknown-opts", NVCC_FLAG, NVCC_FORWARD_UNKNOWN},

    {"--compile", "-c", NVCC_FLAG, NVCC_NOT_A_LINK},
    {"--device-c", "-dc", NVCC_FLAG, NVCC_NOT_A_LINK},
    {"--device-w", "-dw", NVCC_FLAG, NVCC_NOT_A_LINK},
    {"--preprocess", "-E", NVCC_FLAG, NVCC_NOT_A_LINK},
    {"--generate-dependencies", "-M", NVCC_FLAG, NVCC_NOT_A_LINK},
    {"--generate-nonsystem-dependencies", "-MM", NVCC_FLAG, NVCC_NOT_A_LINK},
    {"--cuda", "-cuda", NVCC_FLAG, NVCC_NOT_A_LINK},
    {"--ptx", "-ptx", NVCC_FLAG, NVCC_NOT_A_LINK},
    {"--optix-ir", "-optix-ir", NVCC_FLAG, NVCC_NOT_A_LINK},
    {"--ltoir", "-ltoir", NVCC_FLAG, NVCC_NOT_A_LINK},
    {"--tilebc", "-tilebc", NVCC_FLAG, NVCC_NOT_A_LINK},
    {"--tilecubin", "-tilecubin", NVCC_FLAG, NVCC_NOT_A_LINK},
    {"--tilefatbin", "-tilefatbin", NVCC_FLAG, NVCC_NOT_A_LINK},
    {"--lib", "-lib", NVCC_FLAG, NVCC_NOT_A_LINK},
    {"--version", "-V", NVCC_FLAG, NVCC_NOT_A_LINK},
    {"--help", "-h", NVCC_FLAG, NVCC_NOT_A_LINK},
    {"--list-gpu-code", "-code-ls", NVCC_FLAG, NVCC_NOT_A_LINK},
    {"--list-gpu-arch", "-arch-ls", NVCC_FLAG, NVCC_NOT_A_LINK},
    {"--clean-targets", "-clean", NVCC_FLAG, NVCC_NOT_A_LINK},
    {"--relocatable-link", "-r", NVCC_FLAG, NVCC_NOT_A_LINK},
    {"--augment-host-linker-script", "-aug-hls", NVCC_FLAG, NVCC_NOT_A_LINK},
    {"--host-linker-script", "-hls", NVCC_VALUE, NVCC_NOT_A_LINK},

    {"--optimize", "-O", NVCC_OPTIONAL_VALUE, NVCC_NOTHING},

};

/* These matter only to compiling or to the host link. The last of each list are the host
 * compiler's, which build systems give nvcc too. */
static const char other_with_value[] =
    "--pre-include -include --define-macro -D --undefine-macro -U --include-path -I "
    "--system-include -isystem --archiver-binary -arbin --libdevice-directory -ldir "
    "--optimization-info -opt-info --Ofast-compile -Ofc --dopt -dopt --std -std "
    "--ftemplate-backtrace-limit -ftemplate-backtrace-limit --ftemplate-depth -ftemplate-depth "
    "--machine -m --archive-options -Xarchive -Xcudafe -Xcicc --static-global-template-stub "
    "-static-global-template-stub --device-entity-has-hidden-visibility "
    "-device-entity-has-hidden-visibility --fdevice-time-trace -fdevice-time-trace --keep-dir "
    "-keep-dir --time -time --run-args -run-args --dependency-target-name -MT --dependency-output "
    "-MF --entries -e --ftz -ftz --prec-div -prec-div --prec-sqrt -prec-sqrt --fmad -fmad "
    "--default-stream -default-stream --diag-error -diag-error --diag-suppress -diag-suppress "
    "--diag-warn -diag-warn --brief-diagnostics -brief-diag --jump-table-density -jtd "
    "--device-stack-protector -device-stack-protector --frandom-seed -frandom-seed --sanitize "
    "-sanitize --fdevice-sanitize -fdevice-sanitize --apply-controls -apply-controls "
    "--tileiras-options -Xtileiras --nvprune-options -Xnvprune --qpp-config -qpp-config "
    "--input-drive-prefix -idp --dependency-drive-prefix -ddp --drive-prefix -dp -z";
static const char other_flags[] =
    "--objdir-as-tempdir -objtemp --allow-unsupported-compiler -allow-unsupported-compiler "
    "--use-local-env -use-local-env --profile -pg --debug --gen-opt-lto -gen-opt-lto "
    "--no-exceptions -noeh --no-host-device-initializer-list -nohdinitlist "
    "--no-host-device-move-forward -nohdmoveforward --expt-relaxed-constexpr "
    "-expt-relaxed-constexpr --extended-lambda -extended-lambda --expt-extended-lambda "
    "-expt-extended-lambda --m64 --dont-use-profile -noprof --keep -keep --save-temps -save-temps "
    "--no-align-double --use_fast_math -use_fast_math --extra-device-vectorization "
    "-extra-device-vectorization --keep-device-functions -keep-device-functions --source-in-ptx "
    "-src-in-ptx --restrict -restrict --extensible-whole-program -ewp --display-error-number "
    "-err-no --no-display-error-number -no-err-no --relocatable-ptx -reloc-ptx --jobserver "
    "-jobserver --generate-dependencies-with-compile -MD "
    "--generate-nonsystem-dependencies-with-compile -MMD --generate-dependency-targets -MP --run "
    "-run --compile-as-tools-patch -astoolspatch --fdevice-syntax-only -fdevice-syntax-only "
    "--force-cl-env-setup -force-cl-env-setup --skip-ptx-semantics-check -skip-ptx-semantics-check "
    "--verbose2 -v2 --enable-tile -enable-tile --simt-only -simt-only --tile-only -tile-only "
    "--prune -prune --safety-compatibility -safety-compat --no-device-link -nodlink "
    "--generate-line-info -lineinfo -pthread -pthreads -rdynamic -pie -no-pie -pipe -s -pedantic "
    "-pedantic-errors --coverage -coverage -nostdlib -nodefaultlibs";

static const struct nvcc_option with_value = {"", "", NVCC_VALUE, NVCC_NOTHING},
                                flag = {"", "", NVCC_FLAG, NVCC_NOTHING};

static bool is_named(const struct nvcc_option *option, const char *word, const char **value) {
  const char *const names[] = {option->long_name, option->short_name};
  for (size_t i = 0; i < COUNT_OF(names); i++) {
    const char *rest = *names[i] ? text_after(word, names[i]) : NULL;
    if (!rest || (*rest && (*rest != '=' || option->value == NVCC_FLAG))) continue;
    *value = *rest ? rest + 1 : NULL;
    return true;
  }
  return false;
}

const struct nvcc_option *nvcc_option_find(const char *word, const char **value) {
  *value = NULL;
  if (*word != '-') return NULL;
  for (size_t i = 0; i < COUNT_OF(options); i++)
    if (is_named(&options[i], word, value)) return &options[i];
  if (option_among(word, other_with_value, value)) return &with_value;
  if (text_among(word, other_flags)) return &flag;
  for (size_t i = 0; i < COUNT_OF(options); i++) {
    if (options[i].value != NVCC_JOINED_VALUE) continue;
    *value = text_after(word, options[i].short_name);
    if (*value && (options[i].meaning != NVCC_THREADS || isdigit((uint8_t) * *value)))
      return &options[i];
  }
  *value = NULL;
  return NULL;
}
