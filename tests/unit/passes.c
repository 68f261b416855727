#include "support.h"

#include "inputs/reached.h"
#include "link/archs.h"
#include "link/emit.h"

struct run {
  struct context context;
  struct request request;
  struct link link;
};

/* Gathers and selects these samples. */
static struct run *select_samples(const char *names) {
  struct run *run = NEW(arena, struct run);
  run->context = context_create(arena);
  EACH (name, words_of(names))
    link_line_add_input(arena, &run->request.line, sample_path(*name), false,
                        (struct word_range){0});
  struct inputs *inputs = inputs_gather(&run->context, &run->request);
  inputs_read_libraries(&run->context, &run->request, inputs);
  run->link =
      (struct link){.context = &run->context,
                    .request = &run->request,
                    .gathered = inputs,
                    .inputs = inputs,
                    .selection = modules_select(&run->context, &run->request, inputs, NULL)};
  assert_int_equal(run->context.errors + inputs->problems.count, 0);
  return run;
}

static string_list sources_of(module_list modules) {
  string_list sources = {0};
  EACH (module, modules) PUSH(arena, sources, module_source(arena, (*module)->id));
  return sources;
}

TEST(private_dependencies_are_linked_but_not_listed) {
  const struct selection *selection =
      select_samples("version2/libleft.so pure_cuda12.o")->link.selection;
  assert_list(sources_of(selection->linked), "pure.cu|counter.cu|left.cu");
  assert_int_equal(selection->listed.count, 1);
  assert_list(sources_of(selection_own_modules(arena, selection)), "pure.cu");
  assert_true(selection->shares && !selection->devrt);
}

TEST(a_companion_beside_its_library_adds_nothing) {
  const struct selection *selection =
      select_samples("version2/libcounter.rdc.a version2/libcounter.so")->link.selection;
  assert_list(sources_of(selection->linked), "counter.cu");
  assert_int_equal(selection->listed.count, 0);
}

TEST(a_module_for_a_newer_gpu_costs_the_others_no_architecture) {
  struct run *run = select_samples("pure_clang.o version2/libcounter.so");
  run->context.no_warnings = true;
  const arch_list archs = archs_choose(&run->link).list;
  assert_int_equal(archs.count, 2);
  assert_int_equal(archs.items[0].number, 80);
  assert_int_equal(archs.items[1].number, 90);
}

TEST(the_object_defines_only_hidden_registration_functions) {
  if (machine_native() != EM_X86_64) skip();
  struct run *run = select_samples("pure_cuda12.o");
  struct elf_file object;
  elf_symbol_list symbols;
  assert_null(elf_file_open(arena, joined(object_emit(&run->link)), &object));
  assert_null(elf_file_symbols(arena, &object, SHT_SYMTAB, &symbols));
  string_list defined = {0};
  EACH (symbol, symbols) {
    if (symbol->bind == STB_LOCAL || symbol->section == SHN_UNDEF) continue;
    assert_int_equal(symbol->other, STV_HIDDEN);
    if (symbol->bind == STB_GLOBAL) PUSH(arena, defined, symbol->name);
  }
  assert_list(defined, text_format(arena, REGISTER_PREFIX "%s",
                                   run->link.selection->listed.items[0].module->id));
}

RUN(CASE(private_dependencies_are_linked_but_not_listed),
    CASE(a_companion_beside_its_library_adds_nothing),
    CASE(a_module_for_a_newer_gpu_costs_the_others_no_architecture),
    CASE(the_object_defines_only_hidden_registration_functions))
