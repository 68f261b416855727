/* Such an object has its device code in .llvm.offloading, and a table with an entry for each kernel
 * and variable. It has no registration code: clang-linker-wrapper links the device code and writes
 * that. Any other link drops the code and keeps the table, without a word.
 *
 * The section is a row of containers. Each has records, and each record an image for one
 * architecture. This file makes of them the fatbins that nvcc would have given the object. */
#include "format/offload.h"

#include "base/limits.h"
#include "base/map.h"

enum { NEWEST_VERSION = 2 };
static const char code_section[] = ".llvm.offloading";
static const char damaged[] = "damaged device code (in the section .llvm.offloading)";

/* Offsets count from the start of the container. */
struct container {
  uint32_t magic, version;
  uint64_t size, records;
  uint64_t record_count; /* version 1 has one record, and its size here */
};

struct record {
  uint16_t image_kind, producer;
  uint32_t flags;
  uint64_t strings, string_count, image, image_size;
};

struct image {
  enum offload_content content;
  const char *arch; /* NULL if it names none */
  struct bytes code;
};
typedef ARRAY(struct image) image_list;

static bool is_bitcode(struct bytes bytes) { return bytes_start(bytes, "BC\xC0\xDE"); }

static bool has_text_at(struct bytes whole, uint64_t offset, const char *text) {
  struct bytes found;
  return bytes_slice(whole, offset, strlen(text) + 1, &found) &&
         !memcmp(found.data, text, found.size);
}

/* Without libelf, which would cost more than all else that is done with a large archive. */
static bool find_code(struct bytes file, struct bytes *code) {
  Elf64_Ehdr header;
  Elf64_Shdr first, names, section;
  if (!elf_file_is_64_bit(file) || !bytes_read(file, 0, &header, sizeof header)) return false;
  if (header.e_type != ET_REL || !bytes_read(file, header.e_shoff, &first, sizeof first))
    return false;
  /* The first section holds the numbers that are too large for the header. */
  const uint64_t count = header.e_shnum ? header.e_shnum : first.sh_size;
  const uint64_t index = header.e_shstrndx == SHN_XINDEX ? first.sh_link : header.e_shstrndx;
  if (!bytes_read(file, header.e_shoff + index * sizeof names, &names, sizeof names)) return false;
  for (uint64_t i = 1; i < count; i++) {
    if (!bytes_read(file, header.e_shoff + i * sizeof section, &section, sizeof section)) break;
    if (section.sh_flags & SHF_EXECINSTR) continue;
    if (has_text_at(file, names.sh_offset + section.sh_name, code_section))
      return bytes_slice(file, section.sh_offset, section.sh_size, code);
  }
  return false;
}

bool offload_is_in(struct bytes file) {
  return is_bitcode(file) ? bytes_contain(file, code_section) : find_code(file, &(struct bytes){0});
}

/* Each string is the offsets of a key and of its value. Version 2 adds the size of the value. */
static const char *arch_of(struct bytes whole, uint32_t version, const struct record *record) {
  enum { MOST_STRINGS = 64 };
  const uint64_t step = (version == 1 ? 2 : 3) * sizeof(uint64_t);
  uint64_t pair[2];
  for (uint64_t i = 0; i < record->string_count && i < MOST_STRINGS; i++)
    if (bytes_read(whole, record->strings + i * step, pair, sizeof pair) &&
        has_text_at(whole, pair[0], "arch"))
      return bytes_string(whole, pair[1]);
  return NULL;
}

static enum offload_content content_of(const struct record *record, struct bytes code) {
  if (record->producer != OFFLOAD_PRODUCER_CUDA) return OFFLOAD_OTHER;
  return is_bitcode(code) ? OFFLOAD_CUDA_BITCODE : OFFLOAD_CUBINS;
}

static problem read_container(struct arena *arena, struct bytes whole, struct container header,
                              image_list *images) {
  const uint64_t count = header.version == 1 ? 1 : header.record_count;
  if (count > LIMIT_FATBIN_ENTRIES) return damaged;
  /* Images never overlap, so their copies take no more room than the file does. */
  uint64_t room = whole.size;
  for (uint64_t i = 0; i < count; i++) {
    struct record record;
    struct bytes code;
    if (!bytes_read(whole, header.records + i * sizeof record, &record, sizeof record) ||
        !bytes_slice(whole, record.image, record.image_size, &code) || code.size > room)
      return damaged;
    room -= code.size;
    PUSH(arena, *images,
         (struct image){content_of(&record, code), arch_of(whole, header.version, &record), code});
  }
  return NULL;
}

static problem read_images(struct arena *arena, struct bytes file, image_list *images) {
  static const uint32_t magic = 0xAD10FF10;
  struct bytes section = {0}, whole;
  find_code(file, &section);
  for (size_t at = 0;; at += whole.size) {
    while (at < section.size && !section.data[at]) at++;
    if (at == section.size) return NULL;
    struct container header;
    if (!bytes_read(section, at, &header, sizeof header) || header.magic != magic) return damaged;
    if (header.version > NEWEST_VERSION)
      return text_format(arena,
                         "its device code has version %u of clang's offload format, and this "
                         "rdclink reads up to %d",
                         header.version, NEWEST_VERSION);
    if (header.size < sizeof header || !bytes_slice(section, at, header.size, &whole))
      return damaged;
    problem failure = read_container(arena, whole, header, images);
    if (failure) return failure;
  }
}

unsigned offload_contents(struct bytes file) {
  if (!offload_is_in(file)) return 0;
  /* Only names are legible. The host function of every CUDA kernel calls this one. */
  if (is_bitcode(file))
    return bytes_contain(file, "__cudaPopCallConfiguration") ? OFFLOAD_CUDA_BITCODE : OFFLOAD_OTHER;
  struct arena brief = {0};
  image_list images = {0};
  unsigned contents = read_images(&brief, file, &images) ? OFFLOAD_CUBINS : 0;
  EACH (image, images) contents |= image->content;
  arena_free(&brief);
  return contents;
}

/* clang 19 and 20 give CUDA a table of its own. */
static bool is_entry_table(const struct elf_section *section) {
  return text_among(section->name, "llvm_offload_entries cuda_offloading_entries");
}

/* Returns its size, or 0 if there is no whole entry. */
static size_t entry_at(const struct elf_section *table, uint64_t at, struct offload_entry *entry) {
  struct bytes place;
  if (!bytes_slice(table->contents, at, sizeof(struct offload_entry_19), &place)) return 0;
  const size_t size = offload_entry_is_19(place.data) ? place.size : sizeof *entry;
  if (!bytes_slice(table->contents, at, size, &place)) return 0;
  *entry = offload_entry_read(place.data);
  return size;
}

static const struct elf_section *table_of(const struct elf_file *file,
                                          const struct elf_symbol *symbol) {
  if (symbol->type != STT_OBJECT || symbol->section >= file->sections.count) return NULL;
  const struct elf_section *section = &file->sections.items[symbol->section];
  return is_entry_table(section) ? section : NULL;
}

elf_symbol_list offload_entry_symbols(struct arena *arena, const struct elf_file *file) {
  elf_symbol_list entries = {0};
  EACH (symbol, elf_file_host_symbols(arena, file)) {
    const struct elf_section *table = table_of(file, symbol);
    struct offload_entry entry;
    if (table && entry_at(table, symbol->value, &entry) && entry.producer == OFFLOAD_PRODUCER_CUDA)
      PUSH(arena, entries, *symbol);
  }
  return entries;
}

/* Where a relocation leads. */
struct pointer {
  const struct elf_symbol *symbol;
  int64_t addend;
};

static const char *place_key(struct arena *arena, uint64_t section, uint64_t offset) {
  return text_format(arena, "%jx %jx", (uintmax_t)section, (uintmax_t)offset);
}

static struct map pointers_in_tables(struct arena *arena, const struct elf_file *file) {
  const elf_symbol_list symbols = elf_file_host_symbols(arena, file);
  struct map pointers = {0};
  EACH (section, file->sections) {
    const uint32_t target = section->header.sh_info;
    if (target >= file->sections.count || !is_entry_table(&file->sections.items[target])) continue;
    EACH (each, elf_file_relocations(arena, file, section)) {
      if (ELF64_R_SYM(each->r_info) >= symbols.count) continue;
      const struct pointer pointer = {&symbols.items[ELF64_R_SYM(each->r_info)], each->r_addend};
      map_add(arena, &pointers, place_key(arena, target, each->r_offset),
              arena_copy(arena, &pointer, sizeof pointer));
    }
  }
  return pointers;
}

/* Collects the device names of what is local to the object's host code. */
static problem find_statics(struct arena *arena, const struct elf_file *file, struct map *statics) {
  const struct map pointers = pointers_in_tables(arena, file);
  EACH (entry, offload_entry_symbols(arena, file)) {
    if (entry->bind == STB_LOCAL)
      return "its kernels and variables cannot be registered, since a tool has made the symbols "
             "of their entries local";
    const bool is_19 =
        offload_entry_is_19(file->sections.items[entry->section].contents.data + entry->value);
    const uint64_t at = entry->value + (is_19 ? 0 : offsetof(struct offload_entry, host));
    const struct pointer *host = map_get(&pointers, place_key(arena, entry->section, at)),
                         *name = map_get(&pointers, place_key(arena, entry->section, at + 8));
    const char *text = NULL;
    if (name && name->symbol->section < file->sections.count)
      text = bytes_string(file->sections.items[name->symbol->section].contents,
                          name->symbol->value + (uint64_t)name->addend);
    if (!host || !text) return "damaged device code (an entry lacks its address or its name)";
    if (host->symbol->bind == STB_LOCAL) map_add(arena, statics, text, text);
  }
  return NULL;
}

/* clang lists in this array the kernels and variables of other files that its host code names. */
static bool *find_named_by_host(struct arena *arena, const struct elf_file *cubin,
                                elf_symbol_list symbols) {
  bool *named = arena_alloc(arena, symbols.count);
  const struct elf_symbol *array = NULL;
  EACH (symbol, symbols)
    if (text_equal(symbol->name, "__clang_gpu_used_external")) array = symbol;
  EACH (section, cubin->sections) {
    const uint32_t type = section->header.sh_type;
    if (!array || section->header.sh_info != array->section) continue;
    if (type != SHT_REL && type != SHT_RELA) continue;
    const size_t step = type == SHT_REL ? sizeof(Elf64_Rel) : sizeof(Elf64_Rela);
    Elf64_Rel each;
    for (size_t at = 0; bytes_read(section->contents, at, &each, sizeof each); at += step)
      if (each.r_offset - array->value < array->size && ELF64_R_SYM(each.r_info) < symbols.count)
        named[ELF64_R_SYM(each.r_info)] = true;
  }
  return named;
}

/* Two kinds of symbol are not as nvcc would have them.
 *
 * A static kernel is weak, and its name ends in a hash of the compile command. Two files in two
 * folders can get one hash, and the linker would then run one's kernel for the other's. As a strong
 * symbol it clashes.
 *
 * Another file's kernel is declared as a function, and nvlink will not take a kernel for that. */
static problem mend_symbols(struct arena *arena, const struct elf_file *cubin,
                            const struct map *statics, uint8_t *copy) {
  enum { STO_CUDA_ENTRY = 0x10 };
  const struct elf_section *table = NULL;
  EACH (section, cubin->sections)
    if (!table && section->header.sh_type == SHT_SYMTAB) table = section;
  elf_symbol_list symbols;
  problem failure = elf_file_symbols(arena, cubin, SHT_SYMTAB, &symbols);
  if (failure || !table) return failure;
  const bool *named = find_named_by_host(arena, cubin, symbols);
  for (size_t i = 0; i < symbols.count && i < table->contents.size / sizeof(Elf64_Sym); i++) {
    const struct elf_symbol *symbol = &symbols.items[i];
    uint8_t *record = copy + table->header.sh_offset + i * sizeof(Elf64_Sym);
    if (symbol->bind == STB_WEAK && map_get(statics, symbol->name))
      record[offsetof(Elf64_Sym, st_info)] = (uint8_t)ELF64_ST_INFO(STB_GLOBAL, symbol->type);
    if (symbol->type == STT_FUNC && named[i])
      record[offsetof(Elf64_Sym, st_other)] |= STO_CUDA_ENTRY;
  }
  return NULL;
}

/* The entries of one source. */
struct source {
  arch_list archs;
  bytes_list entries;
};

static problem add_cubin(struct arena *arena, const struct image *image, struct arch arch,
                         const struct map *statics, struct source *source) {
  struct elf_file cubin;
  problem failure = elf_file_open(arena, image->code, &cubin);
  if (!failure && cubin.header.e_machine != EM_CUDA) failure = "it is no cubin";
  uint8_t *copy = arena_copy(arena, image->code.data, image->code.size);
  if (!failure) failure = mend_symbols(arena, &cubin, statics, copy);
  if (failure) return text_format(arena, "damaged device code (%s)", failure);
  struct bytes entry = fatbin_entry_of_cubin(arena, arch, (struct bytes){copy, image->code.size});
  if (elf_file_section(&cubin, ".debug_info")) entry = fatbin_entry_as_debug(arena, entry);
  arch_list_add(arena, &source->archs, arch);
  PUSH(arena, source->entries, entry);
  return NULL;
}

static problem read_sources(struct arena *arena, struct arena *brief, const struct elf_file *file,
                            fatbin_list *fatbins) {
  image_list images = {0};
  struct map statics = {0};
  ARRAY(struct source) sources = {0};
  problem failure = read_images(brief, file->bytes, &images);
  KEEP(image, images, image->content == OFFLOAD_CUBINS);
  if (!failure && images.count) failure = find_statics(brief, file, &statics);
  EACH (image, images) {
    enum code_kind kind;
    struct arch arch;
    if (failure) break;
    if (!image->arch || !arch_parse(image->arch, &kind, &arch))
      return "damaged device code (a cubin has no architecture)";
    /* `ld -r` joins the sections of several sources, and marks no borders. */
    if (!sources.count || arch_list_has(sources.items[sources.count - 1].archs, arch))
      PUSH(brief, sources, (struct source){0});
    if (sources.count > LIMIT_MODULES)
      return text_format(brief, "over %d modules, the limit", LIMIT_MODULES);
    failure = add_cubin(brief, image, arch, &statics, &sources.items[sources.count - 1]);
  }
  EACH (source, sources) {
    struct fatbin fatbin;
    if (!failure) failure = fatbin_join(arena, source->entries, &fatbin);
    if (!failure) PUSH(arena, *fatbins, fatbin);
  }
  return failure;
}

problem offload_read(struct arena *arena, const struct elf_file *file, fatbin_list *fatbins) {
  struct arena brief = {0};
  problem failure = read_sources(arena, &brief, file, fatbins);
  if (failure) failure = text_copy(arena, failure, strlen(failure));
  arena_free(&brief);
  return failure;
}

string_list offload_cuda_names(struct arena *arena, const struct elf_file *file) {
  const struct elf_section *dynamic = elf_file_section(file, ".rela.dyn");
  string_list names = {0};
  EACH (table, file->sections) {
    if (!is_entry_table(table)) continue;
    /* Some linkers leave a pointer to the loader, and write nothing in its place. */
    struct map relocated = {0};
    if (dynamic)
      EACH (each, elf_file_relocations(arena, file, dynamic))
        if (each->r_offset - table->header.sh_addr < table->contents.size)
          map_add(arena, &relocated, place_key(arena, 0, each->r_offset - table->header.sh_addr),
                  each);
    struct offload_entry entry;
    for (size_t at = 0, size; (size = entry_at(table, at, &entry)); at += size) {
      const size_t field = size == sizeof entry ? offsetof(struct offload_entry, name)
                                                : offsetof(struct offload_entry_19, name);
      const Elf64_Rela *late = map_get(&relocated, place_key(arena, 0, at + field));
      const uint64_t address = late ? (uint64_t)late->r_addend : entry.name;
      const char *name = address ? bytes_string(elf_file_at(file, address), 0) : NULL;
      if (name && entry.producer == OFFLOAD_PRODUCER_CUDA) PUSH(arena, names, name);
    }
  }
  return names;
}
