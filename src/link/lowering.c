/* An image has the lowest virtual architecture of its modules. One library for compute_80 makes the
 * program's kernels report that too, and CUB chooses its algorithms by that number. */
#include "link/lowering.h"

#include "format/cubin.h"
#include "link/image.h"

/* 0 if one of them has no code for it. */
static uint32_t lowest_virtual_arch(module_list modules, struct arch arch, bool lto,
                                    const struct module **lowest) {
  uint32_t least = arch.number;
  EACH (module, modules) {
    if (module_flags(*module) & RDCLINK_MODULE_DEVRT) continue;
    const struct fatbin_entry *entry = fatbin_choose(&(*module)->fatbin, arch, lto);
    const uint32_t number = entry ? entry_virtual_arch(entry) : 0;
    if (number >= least) continue;
    least = number;
    if (lowest) *lowest = *module;
  }
  return least;
}

static arch_list archs_at_stake(const struct link *link) {
  arch_list archs = {0};
  nvcc_real_archs(link->context->arena, &link->request->device, &archs);
  const bool given = archs.count;
  EACH (module, link->selection->linked)
    EACH (entry, (*module)->fatbin.entries)
      if (!given) arch_list_add(link->context->arena, &archs, entry->arch);
  return archs;
}

bool lowering_between(const struct link *link, module_list one, module_list other) {
  EACH (arch, archs_at_stake(link))
    if (lowest_virtual_arch(one, *arch, link->selection->lto, NULL) !=
        lowest_virtual_arch(other, *arch, link->selection->lto, NULL))
      return true;
  return false;
}

/* Tables tell this with no code being read. Of a library without one, one module is asked. */
static bool lowering_is_possible(const struct link *link) {
  struct arena *arena = link->context->arena;
  if (!link->image || !link->selection->shares) return false;
  uint64_t first = modules_architectures(arena, link->inputs->modules);
  EACH (code, link->inputs->code) {
    if (!code->modules.count || library_keeps_own_link(arena, code->library)) continue;
    const struct table *table = code->library->tables.count ? code->library->tables.items : NULL;
    const uint64_t own =
        table ? table->v2->architectures
              : modules_architectures(arena, (module_list){code->modules.items, 1, 0});
    if (first && own && own != first) return true;
    if (own) first = own;
  }
  return false;
}

void lowering_warn(const struct link *link) {
  struct context *context = link->context;
  struct fatbin fatbin = {0};
  if (lowering_is_possible(link)) fatbin_join(context->arena, link->image->entries, &fatbin);
  EACH (entry, fatbin.entries) {
    const struct module *lowest = NULL;
    const uint32_t number = entry_virtual_arch(entry);
    if (number < entry->arch.number)
      lowest_virtual_arch(link->selection->linked, entry->arch, link->selection->lto, &lowest);
    if (!lowest) continue;
    EACH (module, link->selection->linked) {
      if (!*module || (*module)->library == lowest->library) continue;
      const uint32_t own =
          lowest_virtual_arch((module_list){module, 1, 0}, entry->arch, link->selection->lto, NULL);
      if (own <= number) continue;
      diag_warning(context, "%s was compiled for compute_%u, which lowers the whole image to that",
                   module_describe(context->arena, lowest), number);
      diag_detail(context,
                  "%s was compiled for compute_%u. Code that asks for a kernel's PTX version, as "
                  "CUB does, may fail",
                  module_describe(context->arena, *module), own);
      diag_hint(context, "build %s for %s too", lowest->file,
                arch_text(context->arena, CODE_SASS, entry->arch));
      return;
    }
  }
}
