/* clang's new offload format, which CUDA shares with OpenMP, HIP and SYCL. */
#pragma once

#include "abi/offload_entry.h"
#include "format/elf_file.h"
#include "format/fatbin.h"

/* What an object holds in this format. */
enum offload_content {
  OFFLOAD_CUBINS = 1 << 0,       /* CUDA machine code, which rdclink links */
  OFFLOAD_CUDA_BITCODE = 1 << 1, /* from -foffload-lto or -flto, which only clang can link */
  OFFLOAD_OTHER = 1 << 2,        /* the code of another language */
};

/* Whether these are the bytes of an object, or of bitcode, with code in this format. It is quick
 * enough for every member of every archive. */
bool offload_is_in(struct bytes file);
/* Its offload_content bits. Damage counts as cubins, so that offload_read gets to name it. */
unsigned offload_contents(struct bytes file);
/* Appends a fatbin for each CUDA source of an object. */
problem offload_read(struct arena *arena, const struct elf_file *file, fatbin_list *fatbins);
/* The host symbols of the entries for an object's kernels and variables. */
elf_symbol_list offload_entry_symbols(struct arena *arena, const struct elf_file *file);
/* The device names of the CUDA kernels and variables that such objects gave a linked file. */
string_list offload_cuda_names(struct arena *arena, const struct elf_file *file);
