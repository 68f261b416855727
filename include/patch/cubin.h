#pragma once

#include <elf.h>

#include "plan/array.h"

/* Machine code for one GPU. `bytes` is NULL if there is none. */
struct cubin {
  uint8_t *bytes;
  size_t size;
};

/* From malloc. */
struct cubin cubin_copy(const void *bytes, size_t size);

/* Whether all that the functions below read is within it. They take that on trust. */
bool cubin_is_sound(struct cubin cubin);

/* Sections and symbols are known by their index. */
const Elf64_Shdr *cubin_sections(struct cubin cubin);
size_t cubin_section_count(struct cubin cubin);
/* The section that holds them. */
size_t cubin_section_names(struct cubin cubin);
const char *cubin_section_name(struct cubin cubin, size_t index);
bool cubin_is_symbol_table(struct cubin cubin, size_t index);
Elf64_Sym *cubin_symbols(struct cubin cubin, size_t table);
size_t cubin_symbol_count(struct cubin cubin, size_t table);
const char *cubin_symbol_name(struct cubin cubin, size_t table, const Elf64_Sym *symbol);
size_t cubin_section_of_symbol(struct cubin cubin, size_t table, size_t symbol);

/* A variable as a cubin defines it. */
struct cubin_variable {
  bool exists, is_constant, is_managed;
  size_t size, offset; /* that of a constant is in its bank */
};
struct cubin_variable cubin_find(struct cubin cubin, const char *name);
/* Leaves the address of a variable to whoever loads the cubin. */
void cubin_undefine(struct cubin cubin, const char *name);
