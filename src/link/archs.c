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

static void report_missing(const struct link *link, arch_list missing) {
  struct context *context = link->context;
  const char *names = list_text(context->arena, missing);
  diag_error(context, "missing architecture: not every module has code for %s", names);
  print_who_has_what(link, missing);
  diag_hint(context, "build the marked files for %s too, or link for an architecture that all have",
            names);
  explain_missing_arch(link_evidence(link), missing.items[0]);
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
  bool all_have_ptx = true;
  EACH (module, selection->linked) all_have_ptx &= fatbin_has(&(*module)->fatbin, CODE_PTX);
  if (!served.count && !all_have_ptx) return offered;
  if (!wanted.count || !served.count) wanted = offered;
  EACH (arch, wanted) {
    const struct module *module = first_lacking(selection, *arch);
    if (module)
      diag_warning(link->context, "%s is left out of the image: %s has only %s",
                   arch_text(arena, CODE_SASS, *arch), module_describe(arena, module),
                   fatbin_describe(arena, &module->fatbin));
  }
  return served;
}

arch_list archs_choose(const struct link *link) {
  struct context *context = link->context;
  struct device_options options = link->request->device;
  options.lto = link->selection->lto;
  arch_list archs = {0}, missing = {0};
  nvcc_real_archs(context->arena, &options, &archs);
  if (nvcc_arch_is_keyword(&options) &&
      !toolkit_expand_archs(context, link->toolkit, options.arch, &archs))
    return archs;
  /* The driver cannot link LTO IR. */
  if (!nvcc_archs_given(&options) || (!archs.count && options.lto)) archs = archs_of_inputs(link);
  EACH (arch, archs)
    if (first_lacking(link->selection, *arch)) PUSH(context->arena, missing, *arch);
  if (missing.count) report_missing(link, missing);
  return archs;
}
