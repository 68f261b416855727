/* Device LTO takes its link for the whole program. If no kernel writes `__device__ int limit = 5`,
 * it puts 5 in place of each read. If they only ever write 7, it keeps one bit. Another binary can
 * then neither use that variable, nor have the image bound to its own copy.
 *
 * nvlink leaves a variable alone if host code refers to it, so the references are widened. Unused
 * kernels still go. No reference reaches the static of a function: only a link in parts keeps those
 * (see lto/program.c). */
#include "link/unfolding.h"

#include <string.h>

/* The driver cannot supply a dropped kernel of LTO IR later. Nothing tells which host functions
 * stand for kernels, but nvlink passes over the names of the others. */
static struct bytes with_exported_functions(struct arena *arena, const struct module *module,
                                            struct bytes references) {
  struct buffer names = {.arena = arena};
  if (references.size > 1) buffer_add(&names, references.data, references.size);
  EACH (symbol, elf_file_host_symbols(arena, module->host)) {
    const bool is_hidden = ELF64_ST_VISIBILITY(symbol->other) == STV_HIDDEN;
    if (symbol->type == STT_FUNC && elf_symbol_is_offered(symbol) && !is_hidden)
      buffer_add(&names, symbol->name, strlen(symbol->name) + 1);
  }
  return buffer_bytes(&names);
}

module_list unfolding_widen_references(struct arena *arena, module_list modules) {
  static const char any[] = "*";
  module_list widened = {0};
  EACH (module, modules) {
    /* Copies share what is read from the code, and the true references must decide that. */
    module_code(*module);
    struct module *copy = module_copy(arena, *module);
    for (size_t i = REFERENCES_TO_DATA; i < REFERENCE_KINDS; i++)
      copy->references[i] = (struct bytes){(const uint8_t *)any, sizeof any};
    struct bytes *kernels = &copy->references[REFERENCES_TO_VISIBLE_KERNELS];
    if (copy->host && (module_flags(copy) & RDCLINK_MODULE_LTO_ONLY))
      *kernels = with_exported_functions(arena, copy, *kernels);
    PUSH(arena, widened, copy);
  }
  return widened;
}

bool unfolding_may_meet_statics(module_list modules) {
  EACH (module, modules) {
    if (!fatbin_has(&(*module)->fatbin, CODE_LTO)) continue;
    if (!(module_flags(*module) & RDCLINK_MODULE_STATEFUL)) continue;
    if (module_flags(*module) & RDCLINK_MODULE_LTO_ONLY) return true;
    EACH (symbol, module_symbols(*module))
      if (symbol->is_state && symbol_is_in_function(symbol->name)) return true;
  }
  return false;
}

/* These take the place of host references. */
static bool user_chooses_symbols(const struct device_options *options) {
  static const char names[] =
      "-kernels-used --kernels-used -variables-used --variables-used -optf --options-file";
  const char *value;
  EACH (flag, options->nvlink_flags)
    if (option_among(*flag, names, &value)) return true;
  return false;
}

bool unfolding_has_held(const struct nvlink_job *job) {
  if (user_chooses_symbols(job->settings->options)) return false;
  return job->has_kept_statics || !unfolding_may_meet_statics(job->modules);
}
