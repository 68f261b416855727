/* Such an object has its device code in .llvm.offloading, and a table with an entry for each kernel
 * and variable. It has no registration code: clang-linker-wrapper links the device code and writes
 * that. Any other link drops the code and keeps the table, without a word. */
#include "format/offload.h"

enum { KIND_CUDA = 2 };

/* The section is a row of these, each with its entries and its code. */
struct offload_header {
  uint32_t magic, version;
  uint64_t size, entry_offset;
};

bool offload_object_has_cuda(const struct elf_file *file) {
  static const uint32_t magic = 0xAD10FF10;
  const struct elf_section *section = elf_file_section(file, ".llvm.offloading");
  if (!section) return false;
  struct bytes rest = section->contents, binary;
  for (struct offload_header header; rest.size;) {
    struct {
      uint16_t image_kind, offload_kind;
    } entry;
    if (!bytes_read(rest, 0, &header, sizeof header) || header.magic != magic ||
        !bytes_slice(rest, 0, header.size, &binary) ||
        !bytes_read(binary, header.entry_offset, &entry, sizeof entry))
      return !elf_file_section(file, "omp_offloading_entries");
    if (entry.offload_kind == KIND_CUDA) return true;
    size_t next = binary.size;
    while (next < rest.size && !rest.data[next]) next++;
    rest = (struct bytes){rest.data + next, rest.size - next};
  }
  return false;
}

/* Only names are legible. The host function of every CUDA kernel calls the second. */
bool offload_bitcode_has_cuda(struct bytes bitcode) {
  return bytes_contain(bitcode, ".llvm.offloading") &&
         bytes_contain(bitcode, "__cudaPopCallConfiguration");
}

/* Some linkers leave a pointer to the loader, and write nothing in its place. */
static const char *string_behind(const struct elf_file *file, elf_relocation_list relocations,
                                 uint64_t place, uint64_t pointer) {
  EACH (each, relocations)
    if (!pointer && each->r_offset == place) pointer = (uint64_t)each->r_addend;
  return pointer ? bytes_string(elf_file_at(file, pointer), 0) : NULL;
}

/* An entry has four words, with the name second. In clang's later releases it has seven: zero, the
 * version and the kind, the address, the name, and three more. */
static void add_names(struct arena *arena, const struct elf_file *file, const char *table,
                      string_list *names) {
  const struct elf_section *section = elf_file_section(file, table),
                           *dynamic = elf_file_section(file, ".rela.dyn");
  if (!section) return;
  const elf_relocation_list relocations =
      dynamic ? elf_file_relocations(arena, file, dynamic) : (elf_relocation_list){0};
  uint64_t words[4];
  for (uint64_t at = 0; bytes_read(section->contents, at, words, sizeof words);) {
    const bool has_kind = !words[0] && (uint16_t)words[1] == 1;
    const size_t field = has_kind ? 3 : 1;
    if (has_kind ? (uint16_t)(words[1] >> 16) == KIND_CUDA : text_starts(table, "cuda")) {
      const char *name = string_behind(
          file, relocations, section->header.sh_addr + at + field * sizeof *words, words[field]);
      if (name) PUSH(arena, *names, name);
    }
    at += (has_kind ? 7 : 4) * sizeof *words;
  }
}

string_list offload_cuda_names(struct arena *arena, const struct elf_file *file) {
  string_list names = {0};
  add_names(arena, file, "llvm_offload_entries", &names);
  add_names(arena, file, "cuda_offloading_entries", &names);
  return names;
}
