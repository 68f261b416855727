/* Reads 64-bit little-endian ELF files with libelf: objects, libraries, programs and cubins. */
#pragma once

#include <gelf.h>

#include "base/text.h"

struct elf_section {
  const char *name;
  Elf64_Shdr header;
  struct bytes contents; /* empty for SHT_NOBITS */
};

struct elf_symbol {
  const char *name;
  uint64_t value, size;
  uint32_t section; /* SHN_UNDEF if undefined */
  uint8_t bind, type, other;
};
typedef ARRAY(struct elf_symbol) elf_symbol_list;
typedef ARRAY(Elf64_Rela) elf_relocation_list;

struct elf_file {
  struct bytes bytes;
  Elf *elf;
  Elf64_Ehdr header;
  ARRAY(struct elf_section) sections;
  ARRAY(Elf64_Phdr) segments;
};

/* What the loader is told. Empty for a file without a dynamic section. */
struct elf_dynamic {
  const char *soname, *run_path; /* NULL for none */
  string_list needed;
  bool is_program;
};

bool elf_file_is(struct bytes bytes);
/* Whether it is an ELF file of the kind that elf_file_open reads. */
bool elf_file_is_64_bit(struct bytes bytes);
problem elf_file_open(struct arena *arena, struct bytes bytes, struct elf_file *file);
const struct elf_section *elf_file_section(const struct elf_file *file, const char *name);
/* The symbols of the first section of `type`, SHT_SYMTAB or SHT_DYNSYM, by index. */
problem elf_file_symbols(struct arena *arena, const struct elf_file *file, uint32_t type,
                         elf_symbol_list *symbols);
/* Its own symbols, or its dynamic ones if it is linked. None if they are damaged. */
elf_symbol_list elf_file_host_symbols(struct arena *arena, const struct elf_file *file);
/* Whether other files can refer to it. `symbol` may be NULL. */
bool elf_symbol_is_offered(const struct elf_symbol *symbol);
elf_relocation_list elf_file_relocations(struct arena *arena, const struct elf_file *file,
                                         const struct elf_section *section);
problem elf_file_dynamic(struct arena *arena, const struct elf_file *file,
                         struct elf_dynamic *dynamic);
/* From an address of a linked file to the end of its segment; empty if nothing is there. */
struct bytes elf_file_at(const struct elf_file *file, uint64_t address);

/* "x86_64" or "aarch64"; NULL for a machine that CUDA does not run on. */
const char *machine_name(uint16_t machine);
uint16_t machine_native(void);
