/* The sections and symbols of a cubin, read with nothing but libc. */
#include "patch/cubin.h"

#include <string.h>

struct cubin cubin_copy(const void *bytes, size_t size) {
  return (struct cubin){memcpy(zeroed(size, 1), bytes, size), size};
}

const Elf64_Shdr *cubin_sections(struct cubin cubin) {
  return (const void *)(cubin.bytes + ((const Elf64_Ehdr *)(const void *)cubin.bytes)->e_shoff);
}

/* With very many sections, the first one holds these two numbers. */
size_t cubin_section_count(struct cubin cubin) {
  const Elf64_Ehdr *elf = (const void *)cubin.bytes;
  return elf->e_shnum ? elf->e_shnum : cubin_sections(cubin)->sh_size;
}

size_t cubin_section_names(struct cubin cubin) {
  const Elf64_Ehdr *elf = (const void *)cubin.bytes;
  return elf->e_shstrndx == SHN_XINDEX ? cubin_sections(cubin)->sh_link : elf->e_shstrndx;
}

static const char *string_in(struct cubin cubin, size_t strings, size_t offset) {
  return (const char *)cubin.bytes + cubin_sections(cubin)[strings].sh_offset + offset;
}

const char *cubin_section_name(struct cubin cubin, size_t index) {
  return string_in(cubin, cubin_section_names(cubin), cubin_sections(cubin)[index].sh_name);
}

/* From sm_100 on, there is a second one. */
bool cubin_is_symbol_table(struct cubin cubin, size_t index) {
  const uint32_t type = cubin_sections(cubin)[index].sh_type;
  return type < SHT_LOPROC ? type == SHT_SYMTAB
                           : !strcmp(cubin_section_name(cubin, index), ".nv.merc.symtab");
}

Elf64_Sym *cubin_symbols(struct cubin cubin, size_t table) {
  return (void *)(cubin.bytes + cubin_sections(cubin)[table].sh_offset);
}

size_t cubin_symbol_count(struct cubin cubin, size_t table) {
  return cubin_sections(cubin)[table].sh_size / sizeof(Elf64_Sym);
}

const char *cubin_symbol_name(struct cubin cubin, size_t table, const Elf64_Sym *symbol) {
  return string_in(cubin, cubin_sections(cubin)[table].sh_link, symbol->st_name);
}

/* With very many sections, a symbol's is in a table of its own. */
size_t cubin_section_of_symbol(struct cubin cubin, size_t table, size_t symbol) {
  const Elf64_Shdr *sections = cubin_sections(cubin);
  const size_t section = cubin_symbols(cubin, table)[symbol].st_shndx;
  for (size_t i = 0; section == SHN_XINDEX && i < cubin_section_count(cubin); i++)
    if (sections[i].sh_type == SHT_SYMTAB_SHNDX && sections[i].sh_link == table &&
        symbol < sections[i].sh_size / sizeof(uint32_t))
      return ((const uint32_t *)(const void *)(cubin.bytes + sections[i].sh_offset))[symbol];
  return section;
}

static bool contains_range(struct cubin cubin, uint64_t offset, uint64_t size, size_t alignment) {
  return offset % alignment == 0 && offset <= cubin.size && size <= cubin.size - offset;
}

static bool contains_string(struct cubin cubin, size_t strings, size_t offset) {
  if (strings >= cubin_section_count(cubin)) return false;
  const Elf64_Shdr *section = &cubin_sections(cubin)[strings];
  return offset < section->sh_size &&
         contains_range(cubin, section->sh_offset, section->sh_size, 1) &&
         !*string_in(cubin, strings, section->sh_size - 1);
}

static bool section_is_sound(struct cubin cubin, size_t index) {
  const Elf64_Shdr *section = &cubin_sections(cubin)[index];
  if (!contains_string(cubin, cubin_section_names(cubin), section->sh_name)) return false;
  if (section->sh_type == SHT_STRTAB) return contains_string(cubin, index, 0);
  if (section->sh_type == SHT_SYMTAB_SHNDX)
    return contains_range(cubin, section->sh_offset, section->sh_size, sizeof(uint32_t));
  if (!cubin_is_symbol_table(cubin, index)) return true;
  bool is_sound = contains_range(cubin, section->sh_offset, section->sh_size, sizeof(uint64_t));
  for (size_t i = 0; is_sound && i < cubin_symbol_count(cubin, index); i++)
    is_sound = contains_string(cubin, section->sh_link, cubin_symbols(cubin, index)[i].st_name);
  return is_sound;
}

bool cubin_is_sound(struct cubin cubin) {
  if (cubin.size < sizeof(Elf64_Ehdr)) return false;
  const uint64_t first = ((const Elf64_Ehdr *)(const void *)cubin.bytes)->e_shoff;
  bool is_sound = contains_range(cubin, first, sizeof(Elf64_Shdr), sizeof(uint64_t)) &&
                  cubin_section_count(cubin) <= (cubin.size - first) / sizeof(Elf64_Shdr);
  for (size_t i = 0; is_sound && i < cubin_section_count(cubin); i++)
    is_sound = section_is_sound(cubin, i);
  return is_sound;
}

/* 0 if it has none. */
static size_t definition_in_table(struct cubin cubin, size_t table, const char *name) {
  const Elf64_Sym *symbols = cubin_symbols(cubin, table);
  const char *names = string_in(cubin, cubin_sections(cubin)[table].sh_link, 0);
  for (size_t i = 0, end = cubin_symbol_count(cubin, table); i < end; i++)
    if (symbols[i].st_shndx != SHN_UNDEF && !strcmp(names + symbols[i].st_name, name)) return i;
  return 0;
}

enum { STO_CUDA_MANAGED = 4 };

struct cubin_variable cubin_find(struct cubin cubin, const char *name) {
  const size_t count = cubin_section_count(cubin);
  size_t table = 0;
  while (table < count && cubin_sections(cubin)[table].sh_type != SHT_SYMTAB) table++;
  const size_t found = table < count ? definition_in_table(cubin, table, name) : 0;
  if (!found) return (struct cubin_variable){0};
  const Elf64_Sym *symbol = cubin_symbols(cubin, table) + found;
  const size_t section = cubin_section_of_symbol(cubin, table, found);
  return (struct cubin_variable){
      true, section < count && !strcmp(cubin_section_name(cubin, section), ".nv.constant3"),
      symbol->st_other & STO_CUDA_MANAGED, symbol->st_size, symbol->st_value};
}

/* A linker links only what is complete, so a cubin first has its own copy of `count`. But the
 * addresses of variables are filled in only as it is loaded. So making that symbol undefined
 * afterwards leaves its address to whoever loads the cubin, whichever linker made it. */
void cubin_undefine(struct cubin cubin, const char *name) {
  for (size_t table = 0; table < cubin_section_count(cubin); table++) {
    const size_t found =
        cubin_is_symbol_table(cubin, table) ? definition_in_table(cubin, table, name) : 0;
    if (!found) continue;
    Elf64_Sym *symbol = cubin_symbols(cubin, table) + found;
    symbol->st_shndx = SHN_UNDEF;
    symbol->st_value = 0;
    symbol->st_info = ELF64_ST_INFO(STB_GLOBAL, ELF64_ST_TYPE(symbol->st_info));
    symbol->st_other &= (uint8_t)~STO_CUDA_MANAGED;
  }
}
