/* One libFuzzer program for all parsers. The variable PARSER chooses. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "format/ar.h"
#include "format/cache_entry.h"
#include "format/companion.h"
#include "format/depfile.h"
#include "format/elf_reach.h"
#include "format/elf_writer.h"
#include "format/linker_script.h"
#include "format/offload.h"
#include "format/ptx/text.h"
#include "format/ptx/writes.h"
#include "format/response_file.h"
#include "format/table.h"
#include "host/nvcc_line.h"
#include "inputs/earlier_links.h"
#include "lto/placement.h"
#include "lto/program.h"
#include "patch/rename.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void use_module(struct arena *arena, const struct module *module) {
  /* Larger sizes only try the allocator. */
  EACH (entry, module->fatbin.entries)
    if (entry->plain_size > 1 << 20) return;
  module_flags(module);
  module_describe(arena, module);
  fatbin_describe(arena, &module->fatbin);
  module_reference_hash(module);
  EACH (entry, module->fatbin.entries) fatbin_entry_options(arena, entry);
  EACH (symbol, module_symbols(module))
    text_printable(arena, symbol_short_name(arena, symbol->name));
}

static void use_as_earlier_link(struct arena *arena, const struct elf_file *file) {
  struct context context = context_create(arena);
  struct inputs inputs = {0};
  struct device_options options = {0};
  fatbin_list images = {0};
  fatbin_read_linked(arena, file, &images);
  EACH (image, images)
    EACH (entry, image->entries)
      if (entry->plain_size > 1 << 20) return;
  PUSH(arena, inputs.earlier_links, (struct earlier_link){"input", *file, {0}, true});
  diag_hold(&context);
  earlier_links_apply(&context, &inputs, &options);
  nvcc_real_archs(arena, &options, &(arch_list){0});
}

static void fuzz_elf(struct arena *arena, struct bytes input) {
  struct elf_file file;
  offload_contents(input);
  if (elf_file_open(arena, input, &file)) return;
  table_list tables;
  struct elf_dynamic dynamic;
  elf_symbol_list symbols;
  module_list modules = {0};
  tables_read(arena, &file, &tables);
  elf_file_dynamic(arena, &file, &dynamic);
  elf_file_symbols(arena, &file, SHT_DYNSYM, &symbols);
  EACH (section, file.sections) elf_file_relocations(arena, &file, section);
  elf_reaches(arena, &file, &(struct map){0}, "__cudaRegisterVar", "count");
  offload_entry_symbols(arena, &file);
  offload_cuda_names(arena, &file);
  use_as_earlier_link(arena, &file);
  modules_read(arena, &file, "input", &modules);
  EACH (module, modules) use_module(arena, *module);
}

/* Most changes to a whole object spoil it before the section is reached. */
static void fuzz_offload(struct arena *arena, struct bytes input) {
  struct object object = object_create(arena, EM_X86_64);
  object_append(&object, object_add_section(&object, ".llvm.offloading", SHT_PROGBITS, 0, 8),
                input);
  struct buffer whole = {.arena = arena};
  EACH (piece, object_finish(&object)) buffer_add(&whole, piece->data, piece->size);
  fuzz_elf(arena, buffer_bytes(&whole));
}

static uint32_t every_other_name(const void *unused, uint64_t key) {
  (void)unused;
  return key % 2;
}

static void fuzz_rename(struct arena *arena, struct bytes input) {
  const struct new_names names = {every_other_name, NULL};
  free(rename_in_cubin(input.data, input.size, names).items);
  free(rename_in_ptx(text_copy(arena, input.data, input.size), names).items);
}

static void fuzz_fatbin(struct arena *arena, struct bytes input) {
  fatbin_list fatbins = {0};
  fatbin_read_all(arena, input, &fatbins);
  EACH (fatbin, fatbins) use_module(arena, module_of_fatbin(arena, *fatbin, "input"));
}

/* The short cut takes just what the whole scanner would, and hides no name or directive. */
static void compare_scanners(struct arena *arena, struct bytes input) {
  struct ptx_scanner scanner = {.text = input};
  for (;;) {
    struct ptx_scanner quick = scanner;
    const struct bytes skipped = ptx_skip_nameless(&quick);
    const struct ptx_statement *statement = ptx_next(arena, &scanner);
    if (!skipped.size && !statement) return;
    if (!skipped.size) continue;
    if (!statement || statement->text.data != skipped.data || scanner.at != quick.at) abort();
    for (size_t i = 1; i < statement->words.count; i++) {
      const char *word = statement->words.items[i];
      if (*word == '.' || (ptx_is_name(word) && *word != '%')) abort();
    }
  }
}

static void fuzz_ptx(struct arena *arena, struct bytes input) {
  compare_scanners(arena, input);
  struct code code = {0};
  struct map variables = {0};
  code_add_ptx(arena, input, &(struct code_builder){.arena = arena, .code = &code});
  EACH (symbol, code.symbols) map_add(arena, &variables, symbol->name, NEW(arena, unsigned));
  ptx_find_accesses(input, &variables);
  lto_module_read(arena, input, true, &(struct lto_module){0});
  struct placement placement = {0};
  EACH (symbol, code.symbols)
    map_add(arena, &placement.bank, symbol->name,
            arena_copy(arena, &(struct elf_symbol){.name = symbol->name, .size = symbol->size},
                       sizeof(struct elf_symbol)));
  if (input.size) placement_apply(arena, &placement, input);
}

static void fuzz_companion(struct arena *arena, struct bytes input) {
  module_list modules = {0};
  companion_read(arena, input, "input", &modules);
}

static void fuzz_archive(struct arena *arena, struct bytes input) {
  struct ar_file archive;
  ar_member_at(arena, input, input.size / 2);
  ar_lists_any(arena, input, &(struct map){0});
  companion_is(input);
  if (ar_read(arena, input, NULL, &archive)) return;
  EACH (member, archive.members) bytes_contain(member->contents, member->name);
}

static void fuzz_script(struct arena *arena, struct bytes input) {
  struct linker_script script = {0};
  string_list left_out = {0};
  linker_script_read(arena, input, &script);
  depfile_amend(arena, input, "rdclink-", script.inputs, &left_out);
}

static void fuzz_response(struct arena *arena, struct bytes input) {
  string_list words = {0}, again = {0};
  if (response_split(arena, input, &words)) return;
  if (response_split(arena, response_join(arena, words), &again) || again.count != words.count)
    abort();
  for (size_t i = 0; i < words.count; i++)
    if (!text_equal(words.items[i], again.items[i])) abort();
}

static void fuzz_line(struct arena *arena, struct bytes input) {
  const char *text = text_copy(arena, input.data, input.size);
  /* These would make it read whichever files the input names. */
  if (strchr(text, '@') || strstr(text, "-optf") || strstr(text, "--options-file")) return;
  const string_list words = text_split(arena, text, ' ');
  struct link_line line;
  struct device_options options = {0};
  arch_list archs = {0};
  link_line_read(arena, words, &line);
  EACH (each, line.inputs)
    if (each->words.first > each->words.last || each->words.last >= line.words.count) abort();
  if (!nvcc_command_read(arena, words, &options, &line)) nvcc_real_archs(arena, &options, &archs);
}

static void fuzz_cache(struct arena *arena, struct bytes input) {
  struct cache_entry entry;
  if (!cache_entry_read(input, &entry)) return;
  size_t size = 0;
  EACH (piece, cache_entry_write(arena, &entry)) {
    if (memcmp(input.data + size, piece->data, piece->size) != 0) abort();
    size += piece->size;
  }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const struct {
    const char *name;
    void (*parse)(struct arena *, struct bytes);
  } parsers[] = {{"elf", fuzz_elf},         {"fatbin", fuzz_fatbin}, {"companion", fuzz_companion},
                 {"archive", fuzz_archive}, {"script", fuzz_script}, {"response", fuzz_response},
                 {"line", fuzz_line},       {"ptx", fuzz_ptx},       {"cache", fuzz_cache},
                 {"offload", fuzz_offload}, {"rename", fuzz_rename}};
  const char *name = getenv("PARSER");
  for (size_t i = 0; name && i < COUNT_OF(parsers); i++) {
    if (!text_equal(name, parsers[i].name)) continue;
    struct arena arena = {0};
    parsers[i].parse(&arena, (struct bytes){data, size});
    arena_free(&arena);
    return 0;
  }
  fputs("set PARSER to the name of a parser\n", stderr);
  exit(2);
}
