/* The CUDA toolkit: where its programs and libraries are. */
#pragma once

#include "base/context.h"
#include "format/arch.h"

struct toolkit {
  const char *nvcc, *nvlink, *fatbinary; /* to run; they may be scripts that forward to `home` */
  const char *ptxas;                     /* the same; a link can do without it */
  const char *home;                      /* the folder of the real programs */
  const char *root;
};

/* From `nvcc` if given, then RDCLINK_NVCC, CUDACXX, PATH, CUDA_HOME and /usr/local/cuda. With
 * `required`, finding none is an error; one that the user named and that is missing always is. */
const struct toolkit *toolkit_find(struct context *context, const char *nvcc, bool required);
/* Where it keeps the libraries for a machine. `target_folder` is nvcc's -target-dir, or NULL. */
string_list toolkit_library_folders(struct arena *arena, const struct toolkit *toolkit,
                                    uint16_t machine, const char *target_folder);
/* NULL if it has none. */
const char *toolkit_libnvvm(struct arena *arena, const struct toolkit *toolkit);
/* "13.0", or "of unknown version". Runs nvlink. */
const char *toolkit_release(struct context *context, const struct toolkit *toolkit);
/* The architectures that `all`, `all-major` or `native` stands for; for NULL, the default. Runs
 * nvcc, and gives none if that does not answer. */
arch_list toolkit_archs(struct context *context, const char *nvcc, const char *keyword);
/* Adds those of a keyword. Finding none is an error. */
bool toolkit_expand_archs(struct context *context, const struct toolkit *toolkit,
                          const char *keyword, arch_list *archs);
/* What a compile with RDC should be given, as far as this nvcc takes it. `seed` may be NULL. */
string_list toolkit_rdc_flags(struct context *context, const char *nvcc, const char *seed);
