/* nvlink can lose things in silence. It drops a relocation of the constant bank that names a weak
 * copy which it discards, and so leaves a null in a table of functions. Pieces are cut so as to
 * avoid that, but an image is used only if it still has each kernel and variable of the pieces, and
 * each address that the loader must fill in. */
#include "lto/verify.h"

#include "base/map.h"
#include "format/cubin.h"
#include "format/elf_file.h"

enum { STT_CUDA_OBJECT = 13, STO_CUDA_ENTRY = 0x10 };

struct fact {
  const char *owner, *text; /* a symbol, and what holds of it */
  bool is_needed;           /* even if the linker has dropped the symbol */
};
typedef ARRAY(struct fact) fact_list;

struct examined {
  struct arena *arena;
  struct elf_file file;
  elf_symbol_list symbols;
  ARRAY(const struct elf_symbol *) owners; /* by section, and then by address */
};

static bool is_variable(const struct elf_symbol *symbol) {
  return symbol->type == STT_OBJECT || symbol->type == STT_CUDA_OBJECT;
}

static const char *section_name(const struct examined *cubin, uint32_t index) {
  return index < cubin->file.sections.count ? cubin->file.sections.items[index].name : "";
}

static bool is_in_global_memory(const struct examined *cubin, const struct elf_symbol *symbol) {
  enum { SPACE = 0xe0, GLOBAL = 0x20 };
  if (!is_variable(symbol)) return false;
  if (symbol->section == SHN_UNDEF) return (symbol->other & SPACE) == GLOBAL;
  return text_starts(section_name(cubin, symbol->section), ".nv.global");
}

static bool is_owner(const struct examined *cubin, const struct elf_symbol *symbol) {
  if (symbol->section == SHN_UNDEF || !symbol->size) return false;
  return symbol->type == STT_FUNC || is_in_global_memory(cubin, symbol) ||
         (is_variable(symbol) &&
          text_equal(section_name(cubin, symbol->section), CONSTANT_BANK_SECTION));
}

static int compare_owners(const void *left, const void *right) {
  const struct elf_symbol *a = *(const struct elf_symbol *const *)left,
                          *b = *(const struct elf_symbol *const *)right;
  if (a->section != b->section) return a->section < b->section ? -1 : 1;
  return (a->value > b->value) - (a->value < b->value);
}

/* The last that begins at or before this place, or NULL. */
static const struct elf_symbol *owner_at(const struct examined *cubin, uint32_t section,
                                         uint64_t offset) {
  const struct elf_symbol place = {.section = section, .value = offset}, *key = &place;
  size_t low = 0, high = cubin->owners.count;
  while (low < high) {
    const size_t middle = (low + high) / 2;
    if (compare_owners((const void *)&cubin->owners.items[middle], (const void *)&key) <= 0)
      low = middle + 1;
    else
      high = middle;
  }
  return low && cubin->owners.items[low - 1]->section == section ? cubin->owners.items[low - 1]
                                                                 : NULL;
}

/* The linker itself fills in offsets in the bank, may make a call relative, and may move code. What
 * is left is any address in a variable, and the variables that code names. */
static void note_address(const struct examined *cubin, uint32_t section, Elf64_Rel relocation,
                         fact_list *facts) {
  const struct elf_symbol *owner = owner_at(cubin, section, relocation.r_offset);
  if (!owner || ELF64_R_SYM(relocation.r_info) >= cubin->symbols.count) return;
  const struct elf_symbol *target = &cubin->symbols.items[ELF64_R_SYM(relocation.r_info)];
  const bool is_data = is_variable(owner);
  if (!is_in_global_memory(cubin, target) && !(is_data && target->type == STT_FUNC)) return;
  if (!is_data && (owner->bind == STB_LOCAL || target->bind == STB_LOCAL)) return;
  const char *text =
      is_data ? text_format(cubin->arena, "the address at byte %ju of %s",
                            (uintmax_t)(relocation.r_offset - owner->value), owner->name)
              : text_format(cubin->arena, "the use of %s in %s", target->name, owner->name);
  PUSH(cubin->arena, *facts, (struct fact){owner->name, text, false});
}

static problem list_facts(struct arena *arena, struct bytes bytes, fact_list *facts) {
  struct examined cubin = {.arena = arena};
  problem failure = elf_file_open(arena, bytes, &cubin.file);
  if (!failure) failure = elf_file_symbols(arena, &cubin.file, SHT_SYMTAB, &cubin.symbols);
  if (failure) return failure;
  EACH (symbol, cubin.symbols) {
    if (!is_owner(&cubin, symbol)) continue;
    const bool is_kept = is_variable(symbol) || (symbol->other & STO_CUDA_ENTRY);
    PUSH(arena, cubin.owners, symbol);
    PUSH(arena, *facts,
         (struct fact){symbol->name, symbol->name, is_kept && symbol->bind == STB_GLOBAL});
  }
  SORT(cubin.owners, compare_owners);
  EACH (section, cubin.file.sections) {
    const uint32_t type = section->header.sh_type;
    const size_t step = type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
    Elf64_Rel relocation;
    for (size_t at = 0; (type == SHT_REL || type == SHT_RELA) &&
                        bytes_read(section->contents, at, &relocation, sizeof relocation);
         at += step)
      note_address(&cubin, section->header.sh_info, relocation, facts);
  }
  return NULL;
}

static problem find_loss(struct arena *brief, bytes_list cubins, struct bytes image) {
  struct fatbin fatbin;
  struct bytes linked = {0};
  fact_list before = {0}, after = {0};
  struct map kept = {0};
  problem failure = fatbin_join(brief, (bytes_list){&image, 1, 0}, &fatbin);
  if (!failure) failure = fatbin_entry_plain(brief, fatbin.entries.items, &linked);
  if (!failure) failure = list_facts(brief, linked, &after);
  EACH (cubin, cubins)
    if (!failure) failure = list_facts(brief, *cubin, &before);
  if (failure) return failure;
  EACH (fact, after) map_add(brief, &kept, fact->text, fact);
  EACH (fact, before)
    if (!map_get(&kept, fact->text) && (fact->is_needed || map_get(&kept, fact->owner)))
      return text_format(brief, "nvlink lost %s", fact->text);
  return NULL;
}

problem lto_verify(struct arena *arena, bytes_list cubins, struct bytes image) {
  struct arena brief = {0};
  problem loss = find_loss(&brief, cubins, image);
  if (loss) loss = text_format(arena, "%s", loss);
  arena_free(&brief);
  return loss;
}
