/* What a library's own image drops, or all of a library without one, meets no linker until another
 * binary needs it. That may be at load time. */
#include "explain/explain.h"
#include "inputs/lenders.h"
#include "inputs/supplied.h"
#include "plan/bank.h"

static void warn_of_full_bank(const struct evidence *evidence, module_list own,
                              const struct map *needed) {
  struct bank bank = {0};
  EACH (module, own) count_constants(&bank, *module);
  EACH (code, evidence->inputs->code)
    EACH (table, code->library->tables) {
      struct node node = {.table = table->whole, .v2 = table->v2};
      if (map_get(needed, code->library->path))
        EACH_MODULE (module, &node) bank_add_module(&bank, module);
    }
  index_free(&bank.counted);
  if (!bank_is_full(&bank)) return;
  diag_warning(evidence->context,
               "the constant bank is full: %s and the libraries that it calls have %ju bytes of "
               "__constant__ variables, and an image holds %d",
               evidence->request->binary, (uintmax_t)bank.size, CONSTANT_BANK_SIZE);
  explain_constant_bank(evidence);
}

/* Only the cudart that registered a kernel or variable knows its host address. */
void explain_static_program(const struct evidence *evidence) {
  struct context *context = evidence->context;
  EACH (each, lenders_named(context, evidence->inputs)) {
    const struct library *lender = *each;
    if (!lender->dynamic.is_program) continue;
    if (library_cudart(context->arena, lender) != CUDART_STATIC) continue;
    diag_warning(
        context,
        "%s has a static cudart, so the host code of %s cannot use its kernels and variables",
        lender->path, evidence->request->binary);
    diag_hint(context, "link %s with --lend (RDCLINK_LEND)", lender->file);
  }
}

void explain_library_faults(const struct evidence *evidence, bool has_image) {
  struct arena *arena = evidence->context->arena;
  if (evidence->has_lto_only) return;
  module_list own = {0}, unlisted = {0};
  EACH (module, evidence->linked) {
    if (!(*module)->library)
      PUSH(arena, own, *module);
    else if (!library_lists_symbols((*module)->library) || (*module)->device_only)
      PUSH(arena, unlisted, *module);
  }
  const struct map own_definitions = definitions_index(arena, own);
  struct map needed = {0};
  const import_list rest = imports_not_in_tables(
      arena, evidence->inputs, imports_missing(arena, own, &own_definitions), &needed);
  const struct map others = definitions_index(arena, rest.count ? unlisted : (module_list){0});
  import_list undefined = {0};
  EACH (import, rest)
    if (!map_get(&others, (*import)->name)) PUSH(arena, undefined, *import);
  struct evidence advice = *evidence;
  advice.is_advice = true;
  const import_list unknown = imports_not_lent(evidence->context, evidence->inputs, undefined);
  explain_undefined(&advice, imports_not_supplied(evidence->runtime, unknown), NULL);
  if (!has_image) warn_of_full_bank(evidence, own, &needed);
}
