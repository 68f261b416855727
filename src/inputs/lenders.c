#include "inputs/lenders.h"

#include "base/file.h"
#include "inputs/library_code.h"

static problem open_program(struct arena *arena, const char *path, struct elf_file *elf) {
  struct bytes contents;
  struct elf_dynamic dynamic;
  problem failure = file_map(arena, path, &contents);
  if (!failure) failure = elf_file_open(arena, contents, elf);
  if (!failure) failure = elf_file_dynamic(arena, elf, &dynamic);
  return failure || dynamic.is_program ? failure : "it is not a program";
}

void lenders_find(struct search *search, struct inputs *inputs) {
  struct context *context = search->context;
  struct arena *arena = context->arena;
  const struct request *request = search->request;
  if (!request->program || !request->role.is_library) return;
  struct library_set set = {.ignored = request->ignored};
  struct elf_file elf;
  const struct library *program;
  problem failure = open_program(arena, request->program, &elf);
  if (failure)
    failure = text_format(arena, "%s: %s", request->program, failure);
  else
    failure = library_add(arena, &set, request->program, &elf, &program);
  if (failure) {
    diag_error(context, "%s", failure);
    return;
  }
  const library_list roots = {&program, 1, 0};
  libraries_follow(context, &set, search_for_dependencies(search, inputs->machine, roots));
  PUSH(arena, inputs->files, request->program);
  EACH (library, libraries_reach(arena, roots, true))
    if ((*library)->kind != LIBRARY_PLAIN) PUSH(arena, inputs->lenders, *library);
}

struct map lenders_definitions(struct context *context, const struct inputs *inputs) {
  module_list modules = {0};
  EACH (lender, inputs->lenders)
    EACH (module, library_read_code(context, *lender, NULL)) PUSH(context->arena, modules, *module);
  return definitions_index(context->arena, modules);
}

import_list imports_not_lent(struct context *context, const struct inputs *inputs,
                             import_list imports) {
  const struct map lent = imports.count ? lenders_definitions(context, inputs) : (struct map){0};
  import_list rest = {0};
  EACH (import, imports)
    if (!map_get(&lent, (*import)->name)) PUSH(context->arena, rest, *import);
  return rest;
}

static bool is_named(struct context *context, const struct inputs *inputs,
                     const struct library *lender) {
  struct arena *arena = context->arena;
  string_list names = {0};
  EACH (unit, inputs->objects)
    EACH (symbol, elf_file_host_symbols(arena, &unit->elf))
      if (symbol->section == SHN_UNDEF && library_exports(arena, lender, symbol->name))
        PUSH(arena, names, symbol->name);
  if (!names.count) return false;
  const struct map lent = definitions_index(arena, library_read_code(context, lender, NULL));
  EACH (name, names) {
    const struct definition *found = map_get(&lent, *name);
    if (found && found->symbol->kind != SYMBOL_FUNCTION) return true;
  }
  return false;
}

library_list lenders_named(struct context *context, const struct inputs *inputs) {
  library_list named = {0};
  EACH (lender, inputs->lenders)
    if (is_named(context, inputs, *lender)) PUSH(context->arena, named, *lender);
  return named;
}
