#include "format/cubin.h"

#include <stdlib.h>

#include "base/hash.h"
#include "format/elf_file.h"

/* A relocatable cubin marks kernels and memory spaces in st_other. */
enum {
  STT_CUDA_OBJECT = 13,
  STO_CUDA_ENTRY = 0x10,
  STO_CUDA_SPACE = 0xe0,
  STO_CUDA_GLOBAL = 0x20,
  STO_CUDA_SHARED = 0x40,
  STO_CUDA_CONSTANT = 0x80,
};

struct reading {
  struct elf_file file;
  elf_symbol_list symbols;
  int64_t *indices;     /* for each of those: its index in the code, or NO_SYMBOL */
  index_list *contents; /* for each section: those of `symbols` that it defines */
  struct code_builder *builder;
};

static bool classify(const struct elf_file *cubin, const struct elf_symbol *symbol,
                     enum symbol_kind *kind) {
  if (symbol->type == STT_FUNC) {
    *kind = symbol->other & STO_CUDA_ENTRY ? SYMBOL_KERNEL : SYMBOL_FUNCTION;
    return true;
  }
  if (symbol->type != STT_OBJECT && symbol->type != STT_CUDA_OBJECT) return false;
  *kind = SYMBOL_SHARED;
  if ((symbol->other & STO_CUDA_SPACE) == STO_CUDA_SHARED) return cubin->header.e_type == ET_REL;
  if (symbol->section == SHN_UNDEF || symbol->section >= cubin->sections.count) {
    const int space = symbol->other & STO_CUDA_SPACE;
    *kind = space == STO_CUDA_CONSTANT ? SYMBOL_CONSTANT : SYMBOL_VARIABLE;
    return space == STO_CUDA_CONSTANT || space == STO_CUDA_GLOBAL;
  }
  /* Bank 3 holds __constant__ variables; the others hold parameters and the compiler's tables. */
  const char *section = cubin->sections.items[symbol->section].name;
  *kind = text_equal(section, CONSTANT_BANK_SECTION) ? SYMBOL_CONSTANT : SYMBOL_VARIABLE;
  return *kind == SYMBOL_CONSTANT || text_starts(section, ".nv.global");
}

static bool is_placed(const struct reading *reading, const struct elf_symbol *symbol) {
  return symbol->section != SHN_UNDEF && symbol->section < reading->file.sections.count;
}

static int64_t declare(struct reading *reading, const struct elf_symbol *each) {
  struct device_symbol symbol = {.name = each->name, .size = each->size, .linkage = LINKAGE_GLOBAL};
  if (each->bind == STB_WEAK) symbol.linkage = LINKAGE_WEAK;
  if (each->bind == STB_LOCAL) symbol.linkage = LINKAGE_LOCAL;
  if (each->section == SHN_UNDEF && symbol.linkage != LINKAGE_GLOBAL) return NO_SYMBOL;
  if (each->section == SHN_UNDEF) symbol.linkage = LINKAGE_UNDEFINED;
  if (!*each->name || !classify(&reading->file, each, &symbol.kind)) return NO_SYMBOL;
  if (symbol.kind == SYMBOL_SHARED && !symbol_is_linked_memory(&symbol)) return NO_SYMBOL;
  if (symbol.kind == SYMBOL_SHARED) return code_declare(reading->builder, symbol);
  symbol.initialized = is_placed(reading, each) &&
                       !text_equal(reading->file.sections.items[each->section].name, ".nv.global");
  struct bytes contents = {0};
  if (is_placed(reading, each))
    bytes_slice(reading->file.sections.items[each->section].contents, each->value, each->size,
                &contents);
  if (contents.size && symbol.linkage == LINKAGE_WEAK)
    symbol.fingerprint = (uint32_t)hash_bytes(contents).low;
  symbol.is_blank = symbol.kind == SYMBOL_CONSTANT && contents.size;
  for (size_t i = 0; symbol.is_blank && i < contents.size; i++) symbol.is_blank = !contents.data[i];
  return code_declare(reading->builder, symbol);
}

static void tie_to_link(const struct reading *reading, uint32_t owner) {
  struct device_symbol *symbol = &reading->builder->code->symbols.items[reading->indices[owner]];
  symbol->needs_own_link = symbol->kind == SYMBOL_FUNCTION;
}

/* Bank 2 holds jump tables, and before sm_90 wide literals. Each kernel has its own, with the
 * tables of the functions that the linker saw it might call. */
static void find_own_tables(const struct reading *reading) {
  enum { SHT_CUDA_CONSTANT_2 = SHT_LOPROC + 0x66 };
  EACH (section, reading->file.sections)
    if (section->header.sh_type == SHT_CUDA_CONSTANT_2 &&
        section->header.sh_info < reading->file.sections.count)
      EACH (owner, reading->contents[section->header.sh_info]) tie_to_link(reading, *owner);
}

/* A relocation that names a section may mean anything in it. */
static void note_use(struct reading *reading, uint32_t user, uint64_t target) {
  if (target >= reading->symbols.count) return;
  const uint32_t from = (uint32_t)reading->indices[user];
  const struct elf_symbol *symbol = &reading->symbols.items[target];
  if ((symbol->other & STO_CUDA_SPACE) == STO_CUDA_SHARED) tie_to_link(reading, user);
  if (reading->indices[target] != NO_SYMBOL)
    code_note_use(reading->builder, from, (uint32_t)reading->indices[target]);
  else if (symbol->type == STT_SECTION && is_placed(reading, symbol))
    EACH (inside, reading->contents[symbol->section])
      code_note_use(reading->builder, from, (uint32_t)reading->indices[*inside]);
}

/* Each function has a section of code, and its own tables are in sections that point to that. */
static uint32_t owning_section(const struct reading *reading, uint32_t section) {
  const uint32_t next = reading->file.sections.items[section].header.sh_info;
  return !reading->contents[section].count && next < reading->file.sections.count ? next : section;
}

static void note_relocation(struct reading *reading, uint32_t section, Elf64_Rel relocation) {
  const index_list owners = reading->contents[owning_section(reading, section)];
  EACH (owner, owners) {
    const struct elf_symbol *symbol = &reading->symbols.items[*owner];
    if (symbol->type == STT_FUNC || relocation.r_offset - symbol->value < symbol->size)
      note_use(reading, *owner, ELF64_R_SYM(relocation.r_info));
  }
  /* A table of addresses for the whole module. */
  for (uint32_t i = 0; !owners.count && i < reading->symbols.count; i++)
    if (reading->indices[i] != NO_SYMBOL && reading->symbols.items[i].type == STT_FUNC &&
        is_placed(reading, &reading->symbols.items[i]))
      note_use(reading, i, ELF64_R_SYM(relocation.r_info));
}

static void read_relocations(struct reading *reading, const struct elf_section *section) {
  const uint32_t type = section->header.sh_type, target = section->header.sh_info;
  if ((type != SHT_REL && type != SHT_RELA) || target >= reading->file.sections.count ||
      !(reading->file.sections.items[target].header.sh_flags & SHF_ALLOC))
    return;
  const size_t step = type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
  Elf64_Rel relocation;
  for (size_t at = 0; bytes_read(section->contents, at, &relocation, sizeof relocation); at += step)
    note_relocation(reading, target, relocation);
}

static void note_indirect_call(const struct reading *reading, uint32_t caller) {
  struct code *code = reading->builder->code;
  code->calls_indirectly = true;
  if (caller < reading->symbols.count && reading->indices[caller] != NO_SYMBOL)
    code->symbols.items[reading->indices[caller]].calls_indirectly = true;
}

/* Pairs of words, in lists that each begin with a pair (0, marker). */
static void read_call_graph(const struct reading *reading) {
  struct code *code = reading->builder->code;
  enum { ADDRESSES_TAKEN = -2, INDIRECT_CALLS = -3 };
  const struct elf_section *section = elf_file_section(&reading->file, ".nv.callgraph");
  int32_t pair[2], list = 0;
  for (size_t at = 0; section && bytes_read(section->contents, at, pair, sizeof pair);
       at += sizeof pair) {
    if (!pair[0] && pair[1] < 0)
      list = pair[1];
    else if (list == ADDRESSES_TAKEN && (uint32_t)pair[0] < reading->symbols.count &&
             reading->indices[pair[0]] != NO_SYMBOL)
      code->takes_addresses = code->symbols.items[reading->indices[pair[0]]].address_taken = true;
    else if (list == INDIRECT_CALLS)
      note_indirect_call(reading, (uint32_t)pair[0]);
  }
}

enum { FIRST_ABI_WITH_NOTES = 8 };

/* Version 7 of the cubin's ABI has it in the header's flags. Version 8 has it in a note, which CUDA
 * 12.8 and 12.9 call cuver. */
static uint32_t virtual_arch_of(const struct elf_file *cubin) {
  enum { IN_NOTE = 0x1a };
  if (cubin->header.e_ident[EI_ABIVERSION] < FIRST_ABI_WITH_NOTES)
    return cubin->header.e_flags >> 16 & 0xff;
  const struct elf_section *note = elf_file_section(cubin, ".note.nv.cuinfo");
  if (!note) note = elf_file_section(cubin, ".note.nv.cuver");
  uint16_t number = 0;
  if (note) bytes_read(note->contents, IN_NOTE, &number, sizeof number);
  return number;
}

/* The strings of the first note, which is that of the tool that wrote the file: its name, its
 * release, its build and its options. */
static string_list tool_words(struct arena *arena, const struct elf_file *cubin) {
  enum { HEAD = 24 };
  const struct elf_section *note = elf_file_section(cubin, ".note.nv.tkinfo");
  uint32_t size;
  struct bytes body;
  if (!note || !bytes_read(note->contents, sizeof size, &size, sizeof size) ||
      !bytes_slice(note->contents, HEAD, size, &body))
    return (string_list){0};
  char *text = text_copy(arena, body.data, body.size);
  for (size_t i = 0; i < body.size; i++)
    if (!text[i]) text[i] = ' ';
  return text_split(arena, text, ' ');
}

/* As 132 for CUDA 13.2; 0 if that cannot be told. */
static uint32_t release_of(struct arena *arena, const struct elf_file *cubin) {
  if (cubin->header.e_ident[EI_ABIVERSION] < FIRST_ABI_WITH_NOTES) return cubin->header.e_version;
  const string_list words = tool_words(arena, cubin);
  for (size_t i = 1; i < words.count; i++) {
    if (!text_equal(words.items[i - 1], "release")) continue;
    char *rest;
    const unsigned long major = strtoul(words.items[i], &rest, 10);
    return *rest == '.' ? (uint32_t)(10 * major + strtoul(rest + 1, NULL, 10)) : 0;
  }
  return 0;
}

bool cubin_is_whole(struct bytes cubin) {
  struct arena brief = {0};
  struct elf_file file;
  struct bytes segments;
  const bool is_whole =
      !elf_file_open(&brief, cubin, &file) && file.sections.count &&
      bytes_slice(cubin, file.header.e_phoff, file.header.e_phnum * sizeof(Elf64_Phdr), &segments);
  arena_free(&brief);
  return is_whole;
}

problem cubin_read(struct arena *brief, struct bytes cubin, struct code_builder *builder) {
  struct reading reading = {.builder = builder};
  problem failure = elf_file_open(brief, cubin, &reading.file);
  if (!failure) failure = elf_file_symbols(brief, &reading.file, SHT_SYMTAB, &reading.symbols);
  if (failure) return text_format(brief, "damaged device code (%s)", failure);
  reading.indices = arena_alloc(brief, reading.symbols.count * sizeof *reading.indices);
  reading.contents = arena_alloc(brief, reading.file.sections.count * sizeof *reading.contents);
  for (uint32_t i = 0; i < reading.symbols.count; i++) {
    const struct elf_symbol *symbol = &reading.symbols.items[i];
    reading.indices[i] = declare(&reading, symbol);
    if (reading.indices[i] != NO_SYMBOL && is_placed(&reading, symbol))
      PUSH(brief, reading.contents[symbol->section], i);
  }
  /* In a linked cubin most relocations are gone, and the rest would mislead. */
  if (reading.file.header.e_type == ET_REL)
    EACH (section, reading.file.sections) read_relocations(&reading, section);
  find_own_tables(&reading);
  read_call_graph(&reading);
  code_note_virtual_arch(builder, virtual_arch_of(&reading.file));
  builder->code->release = (uint16_t)release_of(brief, &reading.file);
  return NULL;
}

uint32_t entry_virtual_arch(const struct fatbin_entry *entry) {
  if (entry->kind != CODE_SASS) return entry->arch.number;
  struct arena brief = {0};
  struct bytes plain;
  struct elf_file file;
  const bool readable =
      !fatbin_entry_plain(&brief, entry, &plain) && !elf_file_open(&brief, plain, &file);
  const uint32_t number = readable ? virtual_arch_of(&file) : 0;
  arena_free(&brief);
  return number;
}

string_list entry_tool_words(struct arena *arena, const struct fatbin_entry *entry) {
  struct bytes plain;
  struct elf_file file;
  if (entry->kind != CODE_SASS || fatbin_entry_plain(arena, entry, &plain)) return (string_list){0};
  return elf_file_open(arena, plain, &file) ? (string_list){0} : tool_words(arena, &file);
}
