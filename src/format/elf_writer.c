#include "format/elf_writer.h"

#include <string.h>

struct object object_create(struct arena *arena, uint16_t machine) {
  struct object object = {.arena = arena, .machine = machine};
  object_add_section(&object, "", SHT_NULL, 0, 0);
  object_add_symbol(&object, (struct elf_symbol){.name = ""});
  return object;
}

uint32_t object_add_section(struct object *object, const char *name, uint32_t type, uint64_t flags,
                            uint64_t alignment) {
  PUSH(object->arena, object->sections,
       (struct object_section){.name = name, .type = type, .flags = flags, .alignment = alignment});
  return (uint32_t)object->sections.count - 1;
}

static uint64_t append_aligned(struct arena *arena, bytes_list *pieces, uint64_t *size,
                               uint64_t alignment, struct bytes bytes) {
  const size_t gap = alignment ? (alignment - *size % alignment) % alignment : 0;
  if (gap) PUSH(arena, *pieces, (struct bytes){arena_alloc(arena, gap), gap});
  if (bytes.size) PUSH(arena, *pieces, bytes);
  *size += gap + bytes.size;
  return *size - bytes.size;
}

uint64_t object_append(struct object *object, uint32_t section, struct bytes bytes) {
  struct object_section *target = &object->sections.items[section];
  return append_aligned(object->arena, &target->pieces, &target->size, target->alignment, bytes);
}

void object_mark_as_harmless(struct object *object) {
  enum { BOTH_FEATURES = 3 }; /* IBT and SHSTK, or BTI and PAC */
  const struct {
    Elf64_Nhdr header;
    char name[4];
    uint32_t property, size, features, padding;
  } note = {{4, 16, NT_GNU_PROPERTY_TYPE_0},
            "GNU",
            object->machine == EM_AARCH64 ? GNU_PROPERTY_AARCH64_FEATURE_1_AND
                                          : GNU_PROPERTY_X86_FEATURE_1_AND,
            4,
            BOTH_FEATURES,
            0};
  object_append(object, object_add_section(object, ".note.gnu.property", SHT_NOTE, SHF_ALLOC, 8),
                (struct bytes){arena_copy(object->arena, &note, sizeof note), sizeof note});
  object_add_section(object, ".note.GNU-stack", SHT_PROGBITS, 0, 1);
}

uint32_t object_add_symbol(struct object *object, struct elf_symbol symbol) {
  PUSH(object->arena, object->symbols, symbol);
  return (uint32_t)object->symbols.count - 1;
}

uint32_t object_section_symbol(struct object *object, uint32_t section) {
  return object_add_symbol(
      object, (struct elf_symbol){.name = "", .section = section, .type = STT_SECTION});
}

uint32_t object_find_symbol(const struct object *object, const char *name) {
  EACH (symbol, object->symbols)
    if (text_equal(symbol->name, name)) return (uint32_t)(symbol - object->symbols.items);
  return 0;
}

void object_refer(struct object *object, uint32_t section, uint64_t offset,
                  enum reference_kind kind, uint32_t symbol, uint64_t addend) {
  static const uint32_t x86_64[] = {R_X86_64_64, R_X86_64_PC64};
  static const uint32_t aarch64[] = {R_AARCH64_ABS64, R_AARCH64_PREL64};
  const uint32_t type = (object->machine == EM_AARCH64 ? aarch64 : x86_64)[kind];
  PUSH(object->arena, object->sections.items[section].relocations,
       (struct object_relocation){offset, symbol, type, (int64_t)addend});
}

static uint32_t import_section(struct object *object, const struct elf_section *section) {
  const Elf64_Shdr *header = &section->header;
  if (!(header->sh_flags & SHF_ALLOC) && !text_equal(section->name, ".note.GNU-stack")) return 0;
  const uint32_t index = object_add_section(object, section->name, header->sh_type,
                                            header->sh_flags, header->sh_addralign);
  object_append(object, index, section->contents);
  object->sections.items[index].size = header->sh_size;
  object->sections.items[index].entry_size = header->sh_entsize;
  return index;
}

problem object_import(struct arena *arena, const struct elf_file *file, struct object *object) {
  *object = object_create(arena, file->header.e_machine);
  elf_symbol_list symbols;
  problem failure = elf_file_symbols(arena, file, SHT_SYMTAB, &symbols);
  if (failure) return failure;
  uint32_t *sections = arena_alloc(arena, file->sections.count * sizeof *sections);
  for (size_t i = 0; i < file->sections.count; i++)
    sections[i] = import_section(object, &file->sections.items[i]);
  uint32_t *renumbered = arena_alloc(arena, symbols.count * sizeof *renumbered);
  for (size_t i = 1; i < symbols.count; i++) {
    struct elf_symbol symbol = symbols.items[i];
    if (symbol.section != SHN_UNDEF && symbol.section < file->sections.count) {
      symbol.section = sections[symbol.section];
      symbol.bind = STB_LOCAL;
      if (!symbol.section) continue;
    }
    renumbered[i] = object_add_symbol(object, symbol);
  }
  EACH (section, file->sections) {
    const uint32_t target = section->header.sh_info;
    if (section->header.sh_type != SHT_RELA || target >= file->sections.count || !sections[target])
      continue;
    EACH (each, elf_file_relocations(arena, file, section)) {
      if (ELF64_R_SYM(each->r_info) >= symbols.count) return "damaged relocation";
      PUSH(arena, object->sections.items[sections[target]].relocations,
           (struct object_relocation){each->r_offset, renumbered[ELF64_R_SYM(each->r_info)],
                                      (uint32_t)ELF64_R_TYPE(each->r_info), each->r_addend});
    }
  }
  return NULL;
}

struct layout {
  struct arena *arena;
  bytes_list pieces;
  uint64_t size;
  struct buffer headers, strings;
};

static uint32_t add_string(struct layout *layout, const char *text) {
  return *text ? (uint32_t)buffer_add(&layout->strings, text, strlen(text) + 1) : 0;
}

static uint64_t place(struct layout *layout, uint64_t alignment, struct bytes bytes) {
  return append_aligned(layout->arena, &layout->pieces, &layout->size, alignment, bytes);
}

static void place_table(struct layout *layout, Elf64_Shdr header, const struct buffer *table) {
  header.sh_addralign = header.sh_entsize ? 8 : 1;
  header.sh_offset = place(layout, header.sh_addralign, buffer_bytes(table));
  header.sh_size = table->size;
  buffer_add(&layout->headers, &header, sizeof header);
}

static void place_section(struct layout *layout, const struct object_section *section) {
  const Elf64_Shdr header = {
      .sh_name = add_string(layout, section->name),
      .sh_type = section->type,
      .sh_flags = section->flags,
      .sh_offset = section->type ? place(layout, section->alignment, (struct bytes){0}) : 0,
      .sh_size = section->size,
      .sh_addralign = section->alignment,
      .sh_entsize = section->entry_size,
  };
  buffer_add(&layout->headers, &header, sizeof header);
  EACH (piece, section->pieces) place(layout, 1, *piece);
}

/* ELF wants local symbols first. Returns each symbol's new index. */
static const uint32_t *place_symbols(struct layout *layout, const struct object *object) {
  uint32_t *renumbered = arena_alloc(layout->arena, object->symbols.count * sizeof *renumbered);
  struct buffer table = {.arena = layout->arena};
  uint32_t count = 0, first_global = 0;
  for (int global = 0; global < 2; global++) {
    first_global = count;
    EACH (symbol, object->symbols) {
      if ((symbol->bind != STB_LOCAL) != global) continue;
      const Elf64_Sym entry = {add_string(layout, symbol->name),
                               (uint8_t)ELF64_ST_INFO(symbol->bind, symbol->type),
                               symbol->other,
                               (uint16_t)symbol->section,
                               symbol->value,
                               symbol->size};
      buffer_add(&table, &entry, sizeof entry);
      renumbered[symbol - object->symbols.items] = count++;
    }
  }
  uint32_t strings_index = (uint32_t)object->sections.count + 1;
  EACH (section, object->sections) strings_index += section->relocations.count != 0;
  place_table(layout,
              (Elf64_Shdr){.sh_name = add_string(layout, ".symtab"),
                           .sh_type = SHT_SYMTAB,
                           .sh_link = strings_index,
                           .sh_info = first_global,
                           .sh_entsize = sizeof(Elf64_Sym)},
              &table);
  return renumbered;
}

static void place_relocations(struct layout *layout, const struct object *object,
                              const struct object_section *section, const uint32_t *renumbered) {
  struct buffer table = {.arena = layout->arena};
  EACH (each, section->relocations) {
    const Elf64_Rela entry = {each->offset, ELF64_R_INFO(renumbered[each->symbol], each->type),
                              each->addend};
    buffer_add(&table, &entry, sizeof entry);
  }
  const char *name = text_format(layout->arena, ".rela%s", section->name);
  place_table(layout,
              (Elf64_Shdr){.sh_name = add_string(layout, name),
                           .sh_type = SHT_RELA,
                           .sh_flags = SHF_INFO_LINK,
                           .sh_link = (uint32_t)object->sections.count,
                           .sh_info = (uint32_t)(section - object->sections.items),
                           .sh_entsize = sizeof(Elf64_Rela)},
              &table);
}

bytes_list object_finish(const struct object *object) {
  struct arena *arena = object->arena;
  struct layout layout = {.arena = arena, .headers = {.arena = arena}, .strings = {.arena = arena}};
  Elf64_Ehdr *header = NEW(arena, Elf64_Ehdr);
  place(&layout, 1, (struct bytes){(const uint8_t *)header, sizeof *header});
  buffer_add(&layout.strings, NULL, 1);
  EACH (section, object->sections) place_section(&layout, section);
  const uint32_t *renumbered = place_symbols(&layout, object);
  EACH (section, object->sections)
    if (section->relocations.count) place_relocations(&layout, object, section, renumbered);
  place_table(&layout,
              (Elf64_Shdr){.sh_name = add_string(&layout, ".strtab"), .sh_type = SHT_STRTAB},
              &layout.strings);
  const uint16_t section_count = (uint16_t)(layout.headers.size / sizeof(Elf64_Shdr));
  *header = (Elf64_Ehdr){
      .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      .e_type = ET_REL,
      .e_machine = object->machine,
      .e_version = EV_CURRENT,
      .e_shoff = place(&layout, 8, buffer_bytes(&layout.headers)),
      .e_ehsize = sizeof *header,
      .e_shentsize = sizeof(Elf64_Shdr),
      .e_shnum = section_count,
      .e_shstrndx = (uint16_t)(section_count - 1),
  };
  return layout.pieces;
}
