/* nvcc's options, and what each means for a link. */
#pragma once

#include "base/text.h"

enum nvcc_meaning {
  NVCC_NOTHING,    /* it matters only to compiling, or to the host link */
  NVCC_NOT_A_LINK, /* nvcc stops before the link, or does one that rdclink cannot */
  NVCC_ARCH,
  NVCC_CODE,
  NVCC_COMPILER_OPTIONS,
  NVCC_COMPRESS_MODE,
  NVCC_CUBIN,
  NVCC_CUDADEVRT,
  NVCC_CUDART,
  NVCC_DEBUG,
  NVCC_DEVICE_LINK,
  NVCC_DRY_RUN,
  NVCC_FATBIN,
  NVCC_FATBIN_OPTIONS,
  NVCC_FORWARD_UNKNOWN,
  NVCC_GENCODE,
  NVCC_HOST_COMPILER,
  NVCC_LANGUAGE,
  NVCC_LIBRARY,
  NVCC_LIBRARY_PATH,
  NVCC_LINK,
  NVCC_LINKER_OPTIONS,
  NVCC_LTO,
  NVCC_LTO_OPTION, /* nvlink takes it under the same name, when it compiles */
  NVCC_NO_COMPRESS,
  NVCC_NO_WARNINGS,
  NVCC_NVLINK_OPTIONS,
  NVCC_OPTIONS_FILE,
  NVCC_OUTPUT,
  NVCC_OUTPUT_FOLDER,
  NVCC_PTXAS_OPTIONS,
  NVCC_RDC,
  NVCC_RESOURCE_USAGE,
  NVCC_SHARED,
  NVCC_TARGET_FOLDER,
  NVCC_THREADS,
  NVCC_VERBOSE,
  NVCC_WERROR,
};

enum nvcc_value {
  NVCC_FLAG,
  NVCC_VALUE,          /* after "=", or as the next word */
  NVCC_OPTIONAL_VALUE, /* the host compiler has a flag of its short name */
  NVCC_JOINED_VALUE,   /* also right behind its short name, as in -lm */
};

struct nvcc_option {
  const char *long_name, *short_name; /* with their dashes; "" for none */
  enum nvcc_value value;
  enum nvcc_meaning meaning;
};

/* The option that `word` gives, or NULL. `value` gets the value if the word holds it too, and
 * otherwise NULL. */
const struct nvcc_option *nvcc_option_find(const char *word, const char **value);
