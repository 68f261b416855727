/* With -c, every call follows the ABI, also those to the routines behind a division. With -ewp,
 * ptxas fits each function to its kernel, as in nvlink's own LTO. Such a cubin still has
 * relocations for global variables, but none for the constant banks that all kernels share: it
 * would read the wrong constant in silence. So only closed pieces get -ewp, and their cubins are
 * checked. A piece that is closed but for its constants waits for placement.c.
 *
 * A call by the ABI costs registers: 72 in place of 63 for a division, or 254 in place of 168 for a
 * function that ptxas compiles with no kernel in view. A block that fits nvlink's own link then
 * fails to launch. */
#include "lto/cubin_mode.h"

#include <string.h>

#include "format/cubin.h"
#include "format/elf_file.h"

/* From sm_100 on, nvlink generates the final code itself, and no such link has run on a GPU. */
enum { FIRST_UNTRIED_ARCH = 100 };

bool cubin_mode_can_be_whole(const struct lto_flags *flags, struct arch arch) {
  return !flags->warnings_are_errors && arch.number < FIRST_UNTRIED_ARCH;
}

problem cubin_mode_check(struct bytes cubin) {
  struct arena brief = {0};
  struct elf_file file;
  problem failure = NULL;
  if (elf_file_open(&brief, cubin, &file))
    failure = "ptxas wrote no cubin";
  else if (file.header.e_type != ET_REL && (elf_file_section(&file, CONSTANT_BANK_SECTION) ||
                                            elf_file_section(&file, ".nv.constant4")))
    failure = "ptxas fixed addresses in a shared constant bank";
  arena_free(&brief);
  return failure;
}

bool cubin_mode_has_abi_function(struct bytes cubin) {
  struct arena brief = {0};
  struct elf_file file;
  struct code code = {0};
  if (!elf_file_open(&brief, cubin, &file) && file.header.e_type == ET_REL)
    cubin_read(&brief, cubin, &(struct code_builder){.arena = &brief, .code = &code});
  bool found = false;
  EACH (symbol, code.symbols)
    found |= symbol->kind == SYMBOL_FUNCTION && symbol->linkage != LINKAGE_UNDEFINED;
  arena_free(&brief);
  return found;
}

const char *cubin_mode_filter(struct arena *arena, const char *messages) {
  string_list kept = {0};
  EACH (line, text_split(arena, messages, '\n'))
    if (!strstr(*line, "-ewp compiled objects should only link with")) PUSH(arena, kept, *line);
  return text_join(arena, kept, "\n");
}
