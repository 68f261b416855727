/* A linker links only what is complete, so a cubin first has its own copy of `count`. But the
 * addresses of variables are filled in only as it is loaded. So making that symbol undefined
 * afterwards leaves its address to whoever loads the cubin, whichever linker made it. */
#include "runtime/late/cubin.h"

#include <string.h>

#include "runtime/core/own.h"

/* How each entry of a fatbin begins. */
struct entry_head {
  uint16_t kind, version;
  uint32_t head_size;
  uint64_t size;
  uint32_t unused[3], architecture;
  uint64_t name, flags;
};
enum { FATBIN_START = 16, ENTRY_PTX = 1, ENTRY_CUBIN = 2 };
enum { COMPRESSED = 0x2000 | 0x8000, FOR_ONE_GPU = 0x100000, FOR_ONE_FAMILY = 0x200000 };

static struct entry_head entry_at(const void *fatbin, size_t at) {
  struct entry_head head;
  memcpy(&head, (const char *)fatbin + at, sizeof head);
  return head;
}
#define EACH_FATBIN_ENTRY(at, fatbin)                      \
  for (size_t at = FATBIN_START; at < fatbin_size(fatbin); \
       at += entry_at(fatbin, at).head_size + entry_at(fatbin, at).size)

static bool entry_serves(struct entry_head head, uint32_t architecture) {
  if (head.architecture > architecture) return false;
  if (head.flags & FOR_ONE_GPU) return head.architecture == architecture;
  if (head.kind == ENTRY_PTX && !(head.flags & FOR_ONE_FAMILY)) return true;
  return head.kind <= ENTRY_CUBIN && head.architecture / 10 == architecture / 10;
}

bool fatbin_serves(const void *fatbin, uint32_t architecture) {
  EACH_FATBIN_ENTRY (at, fatbin)
    if (entry_serves(entry_at(fatbin, at), architecture)) return true;
  return false;
}

/* As the driver chooses: the newest, and of equals the most specific. */
static uint32_t merit_of(struct entry_head head) {
  return 4 * head.architecture + (head.flags & FOR_ONE_GPU ? 2U : 0U) +
         (head.flags & FOR_ONE_FAMILY ? 1U : 0U);
}

struct cubin cubin_in_image(const void *image, uint32_t architecture) {
  struct cubin best = {0};
  uint32_t merit = 0;
  EACH_FATBIN_ENTRY (at, image) {
    const struct entry_head head = entry_at(image, at);
    if (head.kind != ENTRY_CUBIN || (head.flags & COMPRESSED)) continue;
    if (!entry_serves(head, architecture) || merit_of(head) <= merit) continue;
    merit = merit_of(head);
    best = (struct cubin){(uint8_t *)(uintptr_t)image + at + head.head_size, head.size};
  }
  return best;
}

struct cubin cubin_copy(const void *bytes, size_t size) {
  return (struct cubin){memcpy(zeroed(size, 1), bytes, size), size};
}

static const Elf64_Shdr *sections_of(struct cubin cubin) {
  return (const void *)(cubin.bytes + ((const Elf64_Ehdr *)(const void *)cubin.bytes)->e_shoff);
}

/* With very many sections, the first one holds these two numbers. */
static size_t section_count(struct cubin cubin) {
  const Elf64_Ehdr *elf = (const void *)cubin.bytes;
  return elf->e_shnum ? elf->e_shnum : sections_of(cubin)->sh_size;
}

static const char *section_name(struct cubin cubin, size_t index) {
  const Elf64_Ehdr *elf = (const void *)cubin.bytes;
  const Elf64_Shdr *sections = sections_of(cubin);
  const size_t names = elf->e_shstrndx == SHN_XINDEX ? sections->sh_link : elf->e_shstrndx;
  return (const char *)cubin.bytes + sections[names].sh_offset + sections[index].sh_name;
}

static Elf64_Sym *definition_in_table(struct cubin cubin, const Elf64_Shdr *table,
                                      const char *name) {
  Elf64_Sym *symbols = (void *)(cubin.bytes + table->sh_offset);
  const char *names = (const char *)cubin.bytes + sections_of(cubin)[table->sh_link].sh_offset;
  for (size_t i = 0; i < table->sh_size / sizeof *symbols; i++)
    if (symbols[i].st_shndx != SHN_UNDEF && !strcmp(names + symbols[i].st_name, name))
      return &symbols[i];
  return NULL;
}

/* With very many sections, a symbol's is in a table of its own. */
static size_t section_of_symbol(struct cubin cubin, size_t table, const Elf64_Sym *symbol) {
  const Elf64_Shdr *sections = sections_of(cubin);
  const Elf64_Sym *first = (const void *)(cubin.bytes + sections[table].sh_offset);
  for (size_t i = 0; symbol->st_shndx == SHN_XINDEX && i < section_count(cubin); i++)
    if (sections[i].sh_type == SHT_SYMTAB_SHNDX && sections[i].sh_link == table)
      return (
          (const uint32_t *)(const void *)(cubin.bytes + sections[i].sh_offset))[symbol - first];
  return symbol->st_shndx;
}

enum { STO_CUDA_MANAGED = 4 };

struct cubin_variable cubin_find(struct cubin cubin, const char *name) {
  size_t table = 0;
  while (table < section_count(cubin) && sections_of(cubin)[table].sh_type != SHT_SYMTAB) table++;
  const Elf64_Sym *symbol = table < section_count(cubin)
                                ? definition_in_table(cubin, &sections_of(cubin)[table], name)
                                : NULL;
  if (!symbol) return (struct cubin_variable){0};
  const size_t section = section_of_symbol(cubin, table, symbol);
  return (struct cubin_variable){
      true,
      section < section_count(cubin) && !strcmp(section_name(cubin, section), ".nv.constant3"),
      symbol->st_other & STO_CUDA_MANAGED, symbol->st_size, symbol->st_value};
}

/* From sm_100 on, nvlink's cubins have a second table of symbols. */
void cubin_undefine(struct cubin cubin, const char *name) {
  for (size_t i = 0; i < section_count(cubin); i++) {
    const Elf64_Shdr *table = &sections_of(cubin)[i];
    if (table->sh_type < SHT_LOPROC ? table->sh_type != SHT_SYMTAB
                                    : strcmp(section_name(cubin, i), ".nv.merc.symtab") != 0)
      continue;
    Elf64_Sym *symbol = definition_in_table(cubin, table, name);
    if (!symbol) continue;
    symbol->st_shndx = SHN_UNDEF;
    symbol->st_value = 0;
    symbol->st_info = ELF64_ST_INFO(STB_GLOBAL, ELF64_ST_TYPE(symbol->st_info));
    symbol->st_other &= (uint8_t)~STO_CUDA_MANAGED;
  }
}
