/* A cubin is an ELF file of machine code for one GPU architecture. */
#pragma once

#include "format/code.h"

/* The bank of __constant__ variables. */
#define CONSTANT_BANK_SECTION ".nv.constant3"

/* Whether it has the two tables of its header, which the tools write last. */
bool cubin_is_whole(struct bytes cubin);
/* `brief` holds what is not needed afterwards. */
problem cubin_read(struct arena *brief, struct bytes cubin, struct code_builder *builder);
/* 80 if the entry was compiled from compute_80; 0 if that cannot be told. */
uint32_t entry_virtual_arch(const struct fatbin_entry *entry);
/* What a cubin says of the tool that made it, with its options. Mostly none before CUDA 13. */
string_list entry_tool_words(struct arena *arena, const struct fatbin_entry *entry);
