#include "plan/table.h"
#include "support.h"

#include "base/hash.h"
#include "format/ar.h"
#include "format/cache_entry.h"
#include "format/companion.h"
#include "format/ptx/writes.h"
#include "format/table.h"

static const struct module *only_module(struct bytes object) {
  struct elf_file file;
  module_list modules = {0};
  assert_null(elf_file_open(arena, object, &file));
  assert_null(modules_read(arena, &file, "sample", &modules));
  assert_int_equal(modules.count, 1);
  return modules.items[0];
}

TEST(lz4_code_from_cuda_12_is_read) {
  const struct module *module = only_module(sample("pure_cuda12.o"));
  assert_string_equal(module_describe(arena, module), "pure.cu in sample");
  assert_string_equal(fatbin_describe(arena, &module->fatbin), "sm_90, compute_90");
  const symbol_list symbols = module_symbols(module);
  assert_int_equal(symbols.count, 1);
  assert_string_equal(symbol_demangle(arena, symbols.items[0].name), "answer()");
}

TEST(machine_code_comes_before_ptx) {
  const struct fatbin *fatbin = &only_module(sample("pure_clang.o"))->fatbin;
  assert_int_equal(fatbin_choose(fatbin, (struct arch){86, 0}, false)->kind, CODE_SASS);
  assert_int_equal(fatbin_choose(fatbin, (struct arch){90, 0}, false)->kind, CODE_PTX);
  assert_null(fatbin_choose(fatbin, (struct arch){75, 0}, false));
}

TEST(suffixes_narrow_what_code_serves) {
  assert_false(arch_serves(CODE_PTX, (struct arch){90, 'a'}, (struct arch){100, 0}));
  assert_true(arch_serves(CODE_SASS, (struct arch){100, 'f'}, (struct arch){103, 0}));
  assert_false(arch_serves(CODE_PTX, (struct arch){100, 'f'}, (struct arch){120, 0}));
}

TEST(every_truncated_fatbin_is_refused) {
  const struct bytes whole = only_module(sample("pure_cuda12.o"))->fatbin.bytes;
  struct fatbin fatbin;
  for (size_t size = 0; size < whole.size; size++)
    assert_non_null(fatbin_read(arena, (struct bytes){whole.data, size}, &fatbin));
}

static const char ptx[] =
    ".version 9.0\n.target sm_90\n"
    ".extern .func (.param .b32 r) f(.param .b32 p);\n"
    ".visible .const .align 4 .b8 table[16];\n"
    ".global .align 1 .b8 $str[3] = {1, 2, 0};\n"
    ".global .u32 read; .global .u32 written; .global .u32 passed; // .global .u32 comment;\n"
    ".visible .entry k()\n.maxntid 1, 1, 1\n{\n.loc 1 2 3\n"
    "again: st.global.u32 [%rd3+4], %r1; mov.u64 %rd1, read; add.s64 %rd2, %rd1, %rd9;\n"
    "ld.global.nc.v2.u32 {%r1, %r2}, [%rd2]; mov.u64 %rd4, written; @!%p1 add.s64 %rd3, %rd4, "
    "%rd9;\n"
    "{ cvta.global.u64 %rd5, passed; st.param.b64 [p], %rd5; call.uni (r), f, (p); }\n}\n";

TEST(ptx_declarations_give_symbols_and_uses) {
  struct code code = {0};
  code_add_ptx(arena, bytes_of_text(ptx), &(struct code_builder){.arena = arena, .code = &code});
  const symbol_list symbols = code.symbols;
  assert_int_equal(symbols.count, 7);
  assert_true(symbol_is_import(&symbols.items[0]));
  assert_true(symbols.items[1].kind == SYMBOL_CONSTANT && symbols.items[1].size == 16);
  assert_true(symbols.items[2].initialized && symbols.items[2].size == 3);
  assert_int_equal(symbols.items[6].kind, SYMBOL_KERNEL);
  assert_int_equal(symbols.items[6].uses.count, 4);
  assert_false(code.takes_addresses);
}

TEST(a_table_names_what_stands_among_its_numbers) {
  static const char table[] = ".global .u32 x10; .global .u32 a; .global .u32 b; .global .u32 c;\n"
                              ".global .u64 table[9] = {1, 20,a, 0x10, 3, generic(b)+4, 5, 6, c};";
  struct code code = {0};
  code_add_ptx(arena, bytes_of_text(table), &(struct code_builder){.arena = arena, .code = &code});
  const index_list uses = code.symbols.items[4].uses;
  assert_int_equal(uses.count, 3);
  assert_memory_equal(uses.items, ((uint32_t[]){1, 2, 3}), 3 * sizeof *uses.items);
}

TEST(an_address_is_followed_to_its_stores) {
  unsigned read = 0, written = 0, passed = 0;
  struct map variables = {0};
  map_add(arena, &variables, "read", &read);
  map_add(arena, &variables, "written", &written);
  map_add(arena, &variables, "passed", &passed);
  ptx_find_accesses(bytes_of_text(ptx), &variables);
  assert_int_equal(read, 0);
  assert_int_equal(written, ACCESS_STORE);
  assert_int_equal(passed, ACCESS_ESCAPE);
}

TEST(a_companion_gives_its_modules_back) {
  module_list modules = {0}, read = {0};
  PUSH(arena, modules, only_module(sample("pure_cuda12.o")));
  bytes_list archive;
  assert_null(companion_write(arena, modules, EM_X86_64, &archive));
  assert_null(companion_read(arena, joined(archive), "libpure.so", &read));
  assert_string_equal(read.items[0]->id, modules.items[0]->id);
  assert_true(
      hash_equal(fatbin_hash(&read.items[0]->fatbin), fatbin_hash(&modules.items[0]->fatbin)));
  assert_true(
      hash_equal(module_reference_hash(read.items[0]), module_reference_hash(modules.items[0])));
  assert_string_equal(companion_path(arena, "dir/libfoo.so.2.1"), "dir/libfoo.rdc.a");
}

TEST(thin_archives_name_their_members) {
  const char *text =
      text_format(arena, "!<thin>\n%-48s%-10d`\nsub/a.o/\n\n%-48s%-10d`\n", "//", 10, "/0", 999);
  struct ar_file archive;
  assert_null(ar_read(arena, bytes_of_text(text), NULL, &archive));
  assert_true(archive.thin && archive.members.count == 1);
  assert_string_equal(archive.members.items[0].name, "sub/a.o");
}

TEST(a_version_1_table_records_its_libraries) {
  struct elf_file program, library;
  table_list image, own;
  assert_null(elf_file_open(arena, sample("version1/run"), &program));
  assert_null(elf_file_open(arena, sample("version1/libcounter.so"), &library));
  assert_null(tables_read(arena, &program, &image));
  assert_null(tables_read(arena, &library, &own));
  assert_string_equal(image.items[0].libraries.items[0].name, "libcounter.so");
  assert_true(hash_equal(image.items[0].libraries.items[0].record.code_hash,
                         own.items[0].header.code_hash));
  assert_true(own.items[0].header.flags & RDCLINK_TABLE_STATEFUL);
}

TEST(any_changed_bit_spoils_a_cache_entry) {
  struct cache_entry entry = {bytes_of_text("key"), bytes_of_text("said"), bytes_of_text("code"),
                              false};
  const struct bytes whole = joined(cache_entry_write(arena, &entry));
  assert_true(cache_entry_read(whole, &entry));
  assert_memory_equal(entry.code.data, "code", 4);
  for (size_t bit = 0; bit < whole.size * 8; bit++) {
    uint8_t *copy = arena_copy(arena, whole.data, whole.size);
    copy[bit / 8] ^= (uint8_t)(1U << bit % 8);
    assert_false(cache_entry_read((struct bytes){copy, whole.size}, &entry));
  }
}

static const void *flat_at(const struct address_space *space, const Elf64_Phdr *segment,
                           uint64_t address) {
  static const char file[64];
  (void)space;
  return file + segment->p_offset + (address - segment->p_vaddr);
}

TEST(a_note_may_lie_across_two_segments_that_touch) {
  Elf64_Phdr segments[] = {{PT_LOAD, PF_R, 0, 100, 100, 16, 16, 1},
                           {PT_LOAD, PF_R, 16, 116, 116, 16, 16, 1}};
  const struct address_space space = {segments, COUNT_OF(segments), flat_at};
  const void *bytes;
  assert_int_equal(space_room(&space, 108, &bytes), 24);
  segments[1].p_offset = 32;
  assert_int_equal(space_room(&space, 108, &bytes), 8);
}

RUN(CASE(a_note_may_lie_across_two_segments_that_touch), CASE(lz4_code_from_cuda_12_is_read),
    CASE(machine_code_comes_before_ptx), CASE(suffixes_narrow_what_code_serves),
    CASE(every_truncated_fatbin_is_refused), CASE(ptx_declarations_give_symbols_and_uses),
    CASE(a_table_names_what_stands_among_its_numbers), CASE(an_address_is_followed_to_its_stores),
    CASE(a_companion_gives_its_modules_back), CASE(thin_archives_name_their_members),
    CASE(a_version_1_table_records_its_libraries), CASE(any_changed_bit_spoils_a_cache_entry))
