/* A call of a local function needs no relocation, so all that is local counts as reached. */
#include "format/elf_reach.h"

struct reference {
  const struct elf_symbol *from, *to; /* `from` is NULL outside any symbol */
};
typedef ARRAY(struct reference) reference_list;

static void add_references(struct arena *arena, elf_symbol_list symbols, uint32_t section,
                           elf_relocation_list relocations, reference_list *references) {
  EACH (each, relocations) {
    if (ELF64_R_SYM(each->r_info) >= symbols.count) continue;
    const struct elf_symbol *to = &symbols.items[ELF64_R_SYM(each->r_info)];
    if (to->bind == STB_LOCAL) continue;
    const size_t before = references->count;
    EACH (from, symbols)
      if (from->section == section && each->r_offset - from->value < from->size)
        PUSH(arena, *references, (struct reference){from, to});
    if (references->count == before) PUSH(arena, *references, (struct reference){NULL, to});
  }
}

static reference_list find_references(struct arena *arena, const struct elf_file *file,
                                      elf_symbol_list symbols) {
  reference_list references = {0};
  EACH (section, file->sections) {
    const uint32_t target = section->header.sh_info;
    if (section->header.sh_type == SHT_RELA && target < file->sections.count &&
        (file->sections.items[target].header.sh_flags & SHF_ALLOC))
      add_references(arena, symbols, target, elf_file_relocations(arena, file, section),
                     &references);
  }
  return references;
}

bool elf_reaches(struct arena *arena, const struct elf_file *file, const struct map *entries,
                 const char *excluded, const char *name) {
  elf_symbol_list symbols;
  if (elf_file_symbols(arena, file, SHT_SYMTAB, &symbols)) return true;
  const reference_list references = find_references(arena, file, symbols);
  bool *reached = arena_alloc(arena, symbols.count), *left_out = arena_alloc(arena, symbols.count);
  for (size_t i = 0; i < symbols.count; i++)
    reached[i] = symbols.items[i].bind == STB_LOCAL || map_get(entries, symbols.items[i].name);
  EACH (each, references)
    if (each->from && text_equal(each->to->name, excluded))
      left_out[each->from - symbols.items] = true;
  for (bool grew = true; grew;) {
    grew = false;
    EACH (each, references) {
      const bool counts = !each->from || (reached[each->from - symbols.items] &&
                                          !left_out[each->from - symbols.items]);
      if (counts && !reached[each->to - symbols.items])
        grew = reached[each->to - symbols.items] = true;
    }
  }
  EACH (symbol, symbols)
    if (text_equal(symbol->name, name)) return reached[symbol - symbols.items];
  return true;
}
