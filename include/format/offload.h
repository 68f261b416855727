/* clang's new offload format, which CUDA shares with OpenMP, HIP and SYCL. */
#pragma once

#include "format/elf_file.h"

/* Part of the symbol that an object has for each of its kernels and variables. */
#define OFFLOAD_ENTRY_MARK "offloading.entry."

/* Whether an object, or the LLVM bitcode that -flto makes of one, holds CUDA code in this format.
 */
bool offload_object_has_cuda(const struct elf_file *file);
bool offload_bitcode_has_cuda(struct bytes bitcode);
/* The device names of the CUDA kernels and variables that such objects gave a linked file. */
string_list offload_cuda_names(struct arena *arena, const struct elf_file *file);
