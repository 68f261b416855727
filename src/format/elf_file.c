#include "format/elf_file.h"

#include <limits.h>

bool elf_file_is(struct bytes bytes) { return bytes_start(bytes, ELFMAG); }

bool elf_file_is_64_bit(struct bytes bytes) {
  return elf_file_is(bytes) && bytes.size > EI_DATA && bytes.data[EI_CLASS] == ELFCLASS64 &&
         bytes.data[EI_DATA] == ELFDATA2LSB;
}

static void close_elf(void *elf) { elf_end(elf); }

static problem damaged(struct arena *arena) {
  return text_format(arena, "damaged ELF file (%s)", elf_errmsg(-1));
}

static const char truncated[] = "truncated ELF file";

static problem read_sections(struct arena *arena, struct elf_file *file) {
  size_t count, names;
  if (elf_getshdrnum(file->elf, &count) || elf_getshdrstrndx(file->elf, &names))
    return damaged(arena);
  /* libelf shows section headers past the end of the file as none. */
  if (file->header.e_shoff && !count) return truncated;
  for (size_t i = 0; i < count; i++) {
    struct elf_section section = {0};
    if (!gelf_getshdr(elf_getscn(file->elf, i), &section.header)) return damaged(arena);
    const Elf64_Shdr *header = &section.header;
    /* A cubin gives its uninitialized sections types of its own. */
    if (i && header->sh_type != SHT_NOBITS &&
        !bytes_slice(file->bytes, header->sh_offset, header->sh_size, &section.contents) &&
        header->sh_type < SHT_LOPROC)
      return truncated;
    PUSH(arena, file->sections, section);
  }
  EACH (section, file->sections) {
    if (names < count)
      section->name = bytes_string(file->sections.items[names].contents, section->header.sh_name);
    if (!section->name) return "damaged ELF file (a section has no name)";
  }
  return NULL;
}

static problem read_segments(struct arena *arena, struct elf_file *file) {
  for (int i = 0; i < file->header.e_phnum && file->header.e_machine != EM_CUDA; i++) {
    Elf64_Phdr segment;
    struct bytes contents;
    if (!gelf_getphdr(file->elf, i, &segment) ||
        (segment.p_filesz &&
         !bytes_slice(file->bytes, segment.p_offset, segment.p_filesz, &contents)))
      return truncated;
    PUSH(arena, file->segments, segment);
  }
  return NULL;
}

problem elf_file_open(struct arena *arena, struct bytes bytes, struct elf_file *file) {
  *file = (struct elf_file){.bytes = bytes};
  if (!elf_file_is(bytes)) return "not an ELF file";
  if (bytes.size < sizeof file->header) return truncated;
  if (!elf_file_is_64_bit(bytes)) return "not a 64-bit little-endian ELF file";
  elf_version(EV_CURRENT);
  file->elf = elf_memory((char *)(uintptr_t)bytes.data, bytes.size);
  if (!file->elf) return damaged(arena);
  arena_defer(arena, close_elf, file->elf);
  if (!gelf_getehdr(file->elf, &file->header)) return damaged(arena);
  problem failure = read_sections(arena, file);
  return failure ? failure : read_segments(arena, file);
}

const struct elf_section *elf_file_section(const struct elf_file *file, const char *name) {
  EACH (section, file->sections)
    if (text_equal(section->name, name)) return section;
  return NULL;
}

static const struct elf_section *section_of_type(const struct elf_file *file, uint32_t type) {
  EACH (section, file->sections)
    if (section->header.sh_type == type) return section;
  return NULL;
}

static Elf_Data *section_data(const struct elf_file *file, const struct elf_section *section) {
  return section
             ? elf_getdata(elf_getscn(file->elf, (size_t)(section - file->sections.items)), NULL)
             : NULL;
}

static const char *linked_string(const struct elf_file *file, const struct elf_section *section,
                                 uint64_t offset) {
  const uint32_t link = section->header.sh_link;
  return link < file->sections.count ? bytes_string(file->sections.items[link].contents, offset)
                                     : NULL;
}

problem elf_file_symbols(struct arena *arena, const struct elf_file *file, uint32_t type,
                         elf_symbol_list *symbols) {
  *symbols = (elf_symbol_list){0};
  const struct elf_section *section = section_of_type(file, type);
  if (!section) return NULL;
  Elf_Data *data = section_data(file, section);
  if (!data) return damaged(arena);
  Elf_Data *large_indices = section_data(file, section_of_type(file, SHT_SYMTAB_SHNDX));
  Elf64_Sym symbol;
  for (int i = 0; i < INT_MAX && gelf_getsym(data, i, &symbol); i++) {
    uint32_t index = symbol.st_shndx;
    if (index == SHN_XINDEX && !gelf_getsymshndx(data, large_indices, i, &symbol, &index))
      return damaged(arena);
    const char *name = linked_string(file, section, symbol.st_name);
    if (!name) return "damaged ELF file (a symbol has no name)";
    PUSH(arena, *symbols,
         (struct elf_symbol){name, symbol.st_value, symbol.st_size, index,
                             ELF64_ST_BIND(symbol.st_info), ELF64_ST_TYPE(symbol.st_info),
                             symbol.st_other});
  }
  return NULL;
}

elf_symbol_list elf_file_host_symbols(struct arena *arena, const struct elf_file *file) {
  const uint32_t type = file->header.e_type == ET_REL ? SHT_SYMTAB : SHT_DYNSYM;
  elf_symbol_list symbols;
  return elf_file_symbols(arena, file, type, &symbols) ? (elf_symbol_list){0} : symbols;
}

bool elf_symbol_is_offered(const struct elf_symbol *symbol) {
  return symbol && symbol->section != SHN_UNDEF && symbol->bind != STB_LOCAL;
}

elf_relocation_list elf_file_relocations(struct arena *arena, const struct elf_file *file,
                                         const struct elf_section *section) {
  elf_relocation_list relocations = {0};
  Elf_Data *data = section->header.sh_type == SHT_RELA ? section_data(file, section) : NULL;
  Elf64_Rela relocation;
  for (int i = 0; data && i < INT_MAX && gelf_getrela(data, i, &relocation); i++)
    PUSH(arena, relocations, relocation);
  return relocations;
}

problem elf_file_dynamic(struct arena *arena, const struct elf_file *file,
                         struct elf_dynamic *dynamic) {
  *dynamic = (struct elf_dynamic){.is_program = file->header.e_type == ET_EXEC};
  const struct elf_section *section = section_of_type(file, SHT_DYNAMIC);
  Elf_Data *data = section_data(file, section);
  Elf64_Dyn entry;
  for (int i = 0; data && i < INT_MAX && gelf_getdyn(data, i, &entry) && entry.d_tag; i++) {
    const int64_t tag = entry.d_tag;
    if (tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE)) dynamic->is_program = true;
    if (tag != DT_NEEDED && tag != DT_SONAME && tag != DT_RUNPATH && tag != DT_RPATH) continue;
    const char *text = linked_string(file, section, entry.d_un.d_val);
    if (!text) return "damaged ELF file (a name in its dynamic section is missing)";
    if (tag == DT_NEEDED) PUSH(arena, dynamic->needed, text);
    if (tag == DT_SONAME) dynamic->soname = text;
    if (tag == DT_RUNPATH || (tag == DT_RPATH && !dynamic->run_path)) dynamic->run_path = text;
  }
  return NULL;
}

struct bytes elf_file_at(const struct elf_file *file, uint64_t address) {
  struct bytes rest = {0};
  EACH (segment, file->segments) {
    const uint64_t inside = address - segment->p_vaddr;
    if (segment->p_type == PT_LOAD && inside < segment->p_filesz)
      bytes_slice(file->bytes, segment->p_offset + inside, segment->p_filesz - inside, &rest);
  }
  return rest;
}

const char *machine_name(uint16_t machine) {
  if (machine == EM_X86_64) return "x86_64";
  return machine == EM_AARCH64 ? "aarch64" : NULL;
}

uint16_t machine_native(void) {
#ifdef __aarch64__
  return EM_AARCH64;
#else
  return EM_X86_64;
#endif
}
