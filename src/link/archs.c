#include "link/archs.h"

#include <string.h>

static const struct module *first_lacking(const struct selection *selection, struct arch arch) {
  EACH (module, selection->linked)
    if (!fatbin_choose(&(*module)->fatbin, arch, selection->lto)) return *module;
  return NULL;
}

struct row {
  const char *name, *has;
  bool lacks;
};

/* One row for each file, unless its modules differ. */
static void print_who_has_what(const struct link *link, arch_list missing) {
  enum { MOST_ROWS = 40 };
  struct arena *arena = link->context->arena;
  ARRAY(struct row) rows = {0};
  struct map seen = {0};
  size_t width = 0;
  EACH (module, link->selection->linked) {
    struct row row = {module_describe(arena, *module), fatbin_describe(arena, &(*module)->fatbin),
                      false};
    EACH (arch, missing)
      row.lacks |= !fatbin_choose(&(*module)->fatbin, *arch, link->selection->lto);
    const char *kind = text_format(arena, "%s\n%s", module_container(*module), row.has);
    if (!map_add(arena, &seen, kind, NULL) || (!row.lacks && rows.count >= MOST_ROWS)) continue;
    if (strlen(row.name) > width) width = strlen(row.name);
    PUSH(arena, rows, row);
  }
  EACH (row, rows)
    diag_detail(link->context, "%-*s  has %s%s", (int)width, row->name, row->has,
                row->lacks ? "  <- lacks it" : "");
}

static const char *list_text(struct arena *arena, arch_list archs) {
  string_list names = {0};
  EACH (arch, archs) PUSH(arena, names, arch_text(arena, CODE_SASS, *arch));
  return text_join(arena, names, ", ");
}

static void warn_of_missing(const struct link *link, arch_list missing) {
  struct context *context = link->context;
  const char *names = list_text(context->arena, missing);
  diag_warning(context, "not every module has code for %s, so some kernels will fail there", names);
  print_who_has_what(link, missing);
  diag_hint(context, "build the marked files for %s too, or link for an architecture that all have",
            names);
}

static bool is_for_newer_gpus(const struct module *module, struct arch arch) {
  EACH (entry, module->fatbin.entries)
    if (entry->arch.number <= arch.number) return false;
  return true;
}

/* Host code picks the kernels of such a module only on a GPU that has them. */
static bool lacks_only_newer(const struct link *link, struct arch arch) {
  struct arena *arena = link->context->arena;
  module_list newer = {0}, others = {0};
  EACH (module, link->selection->linked) {
    if (fatbin_choose(&(*module)->fatbin, arch, link->selection->lto))
      PUSH(arena, others, *module);
    else if (is_for_newer_gpus(*module, arch))
      PUSH(arena, newer, *module);
    else
      return false;
  }
  /* An architecture that only its libraries have is nothing that the binary was built for. */
  bool has_own = false;
  EACH (module, others) has_own |= !(*module)->library;
  if (!has_own) return false;
  const struct map lost = definitions_index(arena, newer), kept = definitions_index(arena, others);
  EACH (import, imports_missing(arena, others, &kept))
    if (map_get(&lost, (*import)->name)) return false;
  return true;
}

/* Code for sm_90a runs on every sm_90, and not every nvlink takes it for that. */
static bool gives_way(const struct link *link, struct arch arch) {
  bool needs_specific = false;
  EACH (module, link->selection->linked) {
    const struct fatbin_entry *entry =
        fatbin_choose(&(*module)->fatbin, arch, link->selection->lto);
    needs_specific |= entry && entry->arch.suffix == 'a';
  }
  return !arch.suffix && needs_specific;
}

static arch_list archs_of_inputs(const struct link *link) {
  struct arena *arena = link->context->arena;
  const struct selection *selection = link->selection;
  arch_list offered = {0}, wanted = {0}, served = {0};
  EACH (module, selection->linked)
    EACH (entry, (*module)->fatbin.entries) {
      if (entry->kind != CODE_SASS && !(entry->kind == CODE_LTO && selection->lto)) continue;
      arch_list_add(arena, &offered, entry->arch);
      /* A vendor's archive has every architecture, whatever its user builds for. */
      if (!(module_flags(*module) & RDCLINK_MODULE_ARCHIVED))
        arch_list_add(arena, &wanted, entry->arch);
    }
  EACH (arch, offered)
    if (!first_lacking(selection, *arch)) arch_list_add(arena, &served, *arch);
  EACH (arch, wanted)
    if (served.count && lacks_only_newer(link, *arch)) arch_list_add(arena, &served, *arch);
  KEEP(arch, served, !gives_way(link, *arch));
  bool all_have_ptx = true;
  EACH (module, selection->linked) all_have_ptx &= fatbin_has(&(*module)->fatbin, CODE_PTX);
  if (!served.count && !all_have_ptx) return offered;
  if (!wanted.count || !served.count) wanted = offered;
  EACH (arch, wanted) {
    const struct module *module = first_lacking(selection, *arch);
    if (module && !arch_list_has(served, *arch))
      diag_warning(link->context, "%s is left out of the image: %s has only %s",
                   arch_text(arena, CODE_SASS, *arch), module_describe(arena, module),
                   fatbin_describe(arena, &module->fatbin));
  }
  return served;
}

struct archs archs_choose(const struct link *link) {
  struct context *context = link->context;
  struct device_options options = link->request->device;
  options.lto = link->selection->lto;
  arch_list archs = {0}, missing = {0};
  nvcc_real_archs(context->arena, &options, &archs);
  if (nvcc_arch_is_keyword(&options) &&
      !toolkit_expand_archs(context, link->toolkit, options.arch, &archs))
    return (struct archs){0};
  /* The driver cannot link LTO IR. */
  if (!nvcc_archs_given(&options) || (!archs.count && options.lto)) archs = archs_of_inputs(link);
  EACH (arch, archs)
    EACH (module, link->selection->linked)
      if (!fatbin_offer(context->arena, &(*module)->fatbin, *arch, options.lto).count)
        arch_list_add(context->arena, &missing, *arch);
  if (missing.count) warn_of_missing(link, missing);
  return (struct archs){archs, missing.count};
}
