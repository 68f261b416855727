/* Undefined and duplicate device symbols. */
#include <string.h>

#include "explain/explain.h"
#include "inputs/lenders.h"
#include "inputs/library_code.h"
#include "inputs/reached.h"
#include "inputs/supplied.h"

enum { MOST_USERS = 5, MOST_CAUSES = 50 };

struct inquiry {
  const struct evidence *evidence;
  struct context *context;
  struct map linked, left_out, lent; /* definitions */
  struct map without_rdc;            /* from symbol to file */
  string_list unread;                /* why a file that may define it could not be asked */
};

static void note_file_without_rdc(struct inquiry *inquiry, const char *name,
                                  const struct elf_file *file) {
  struct arena *arena = inquiry->context->arena;
  if (elf_file_section(file, "__nv_relfatbin") || !elf_file_section(file, ".nvFatBinSegment"))
    return;
  const symbol_list device = linked_code_symbols(arena, file);
  EACH (symbol, device)
    if (symbol->linkage != LINKAGE_UNDEFINED)
      map_add(arena, &inquiry->without_rdc, symbol->name, name);
  /* A device function that nothing calls is dropped, but its host stub stays. */
  elf_symbol_list host;
  if (elf_file_symbols(arena, file, elf_file_section(file, ".symtab") ? SHT_SYMTAB : SHT_DYNSYM,
                       &host))
    return;
  EACH (symbol, host)
    if (symbol->section != SHN_UNDEF) map_add(arena, &inquiry->without_rdc, symbol->name, name);
}

static struct inquiry inquiry_open(const struct evidence *evidence) {
  enum { LARGEST_SEARCHED = 64 << 20 }; /* vendors' libraries hold gigabytes of device code */
  struct arena *arena = evidence->context->arena;
  struct inquiry inquiry = {.evidence = evidence,
                            .context = evidence->context,
                            .linked = definitions_index(arena, evidence->linked),
                            .lent = lenders_definitions(evidence->context, evidence->inputs)};
  module_list left_out = {0};
  EACH (library, evidence->left_out) {
    module_list modules = inputs_modules_of(evidence->inputs, *library);
    if (!modules.count) modules = library_read_code(evidence->context, *library, NULL);
    EACH (module, modules) PUSH(arena, left_out, *module);
    problem damage = library_code_damage(arena, *library);
    if (damage) PUSH(arena, inquiry.unread, text_format(arena, "%s: %s", (*library)->path, damage));
  }
  EACH (library, evidence->inputs->libraries.all)
    if ((*library)->ignored)
      PUSH(arena, inquiry.unread,
           text_format(arena, "%s is left alone, by --ignore", (*library)->path));
  struct map linked_ids = {0};
  EACH (module, evidence->linked) map_add(arena, &linked_ids, (*module)->id, *module);
  EACH (module, evidence->inputs->modules)
    if (!map_get(&linked_ids, (*module)->id)) PUSH(arena, left_out, *module);
  inquiry.left_out = definitions_index(arena, left_out);
  EACH (file, evidence->inputs->files) {
    unit_list units = {0};
    if (!units_of_file(arena, *file, &units))
      EACH (unit, units)
        if (unit->elf.bytes.size < LARGEST_SEARCHED)
          note_file_without_rdc(&inquiry, unit->name, &unit->elf);
  }
  return inquiry;
}

static bool blame_architecture(const struct inquiry *inquiry, const char *name,
                               const struct arch *arch) {
  struct arena *arena = inquiry->context->arena;
  const struct definition *found = map_get(&inquiry->linked, name);
  if (!found || !arch) return false;
  const struct module *module = found->module;
  const char *target = arch_text(arena, CODE_SASS, *arch);
  if (fatbin_choose(&module->fatbin, *arch, inquiry->evidence->lto)) {
    diag_detail(inquiry->context, "defined by %s, but not in its code for %s",
                module_describe(arena, module), target);
    diag_hint(inquiry->context, "look for a test of __CUDA_ARCH__ around the definition");
  } else {
    diag_detail(inquiry->context, "defined by %s, which has no code for %s (it has %s)",
                module_describe(arena, module), target, fatbin_describe(arena, &module->fatbin));
    diag_hint(inquiry->context, "build %s for %s too", module->file, target);
  }
  return true;
}

static bool blame_definition(const struct inquiry *inquiry, const char *name) {
  struct context *context = inquiry->context;
  const struct definition *found = map_get(&inquiry->left_out, name);
  const char *file = map_get(&inquiry->without_rdc, name);
  if (found && found->module->library) {
    diag_detail(context, "defined by %s, which keeps a separate image",
                module_describe(context->arena, found->module));
    diag_hint(context, "link %s without --separate (RDCLINK_SEPARATE)",
              found->module->library->file);
  } else if (found) {
    diag_detail(context, "defined by %s, which an earlier device link among the inputs covers",
                module_describe(context->arena, found->module));
    diag_hint(context, "leave the earlier device-link object out");
  } else if (file) {
    diag_detail(context, "defined by %s, which was compiled without RDC", file);
    diag_hint(context, "compile it with -rdc=true; in CMake, set CUDA_SEPARABLE_COMPILATION");
  }
  return found || file;
}

static bool blame_image(const struct inquiry *inquiry, const char *name) {
  struct context *context = inquiry->context;
  const struct definition *found = map_get(&inquiry->lent, name);
  if (!found) return false;
  diag_detail(context, "defined by %s, which can be linked with it only at load time",
              module_describe(context->arena, found->module));
  if (inquiry->evidence->has_lto_only)
    diag_hint(context, "the driver cannot link a module that has only LTO IR: compile it with PTX "
                       "too, or put both binaries in a group");
  else if (inquiry->evidence->request->role.is_resolved ||
           inquiry->evidence->request->role.is_separate)
    diag_hint(context, "link without --resolve and --separate, which need an image");
  return true;
}

static bool blame_spelling(const struct inquiry *inquiry, const char *name) {
  struct arena *arena = inquiry->context->arena, brief = {0};
  const char *wanted = symbol_short_name(arena, name);
  const size_t limit = strlen(wanted) < 6 ? 1 : 2;
  struct definition nearest = {0};
  size_t least = limit + 1;
  EACH (module, inquiry->evidence->linked) {
    EACH (symbol, module_symbols(*module)) {
      if (symbol->linkage == LINKAGE_UNDEFINED) continue;
      const char *other = symbol_short_name(&brief, symbol->name);
      const bool other_scope = text_ends(other, text_format(&brief, "::%s", wanted)) ||
                               text_ends(wanted, text_format(&brief, "::%s", other));
      const size_t distance = other_scope ? 1 : text_distance(&brief, wanted, other, limit);
      if (distance >= least) continue;
      least = distance;
      nearest = (struct definition){*module, symbol};
    }
    arena_free(&brief);
  }
  if (!nearest.module) return false;
  const char *origin = module_describe(arena, nearest.module), *other = nearest.symbol->name;
  if (!least && nearest.symbol->linkage == LINKAGE_LOCAL)
    diag_hint(inquiry->context, "%s defines %s, but as static or in an unnamed namespace", origin,
              symbol_demangle(arena, other));
  else
    diag_hint(inquiry->context, "did you mean %s%s, defined by %s?",
              !least && !text_starts(other, "_Z") ? "extern \"C\" " : "",
              symbol_demangle(arena, other), origin);
  return true;
}

static void blame_link_line(const struct inquiry *inquiry) {
  struct context *context = inquiry->context;
  EACH (library, inquiry->evidence->inputs->libraries.all)
    EACH (name, (*library)->not_found)
      if (!library_is_cudart(*name))
        diag_detail(context, "%s, which %s needs, was not found", *name, (*library)->path);
  if (!device_runtime_module(inquiry->evidence->runtime))
    diag_detail(context, "cannot find libcudadevrt.a, which defines the device runtime");
  EACH (note, inquiry->unread) diag_detail(context, "%s", *note);
  if (inquiry->evidence->request->delivery != DELIVER_WRAPPED)
    EACH (name, inquiry->evidence->inputs->not_found)
      diag_detail(context, "-l%s was not found", *name);
  const struct request *request = inquiry->evidence->request;
  const bool may_name_program = request->role.is_plugin && !request->program;
  diag_hint(context, "no input defines it: add the library that does to the link%s",
            may_name_program ? ", or name the program that does with --program" : "");
}

static bool blame_known_definition(const struct inquiry *inquiry, const char *name,
                                   const struct arch *arch) {
  return blame_architecture(inquiry, name, arch) || blame_image(inquiry, name) ||
         blame_definition(inquiry, name);
}

void explain_undefined(const struct evidence *evidence, import_list imports,
                       const struct arch *arch) {
  if (!imports.count) return;
  struct context *context = evidence->context;
  const struct inquiry inquiry = inquiry_open(evidence);
  EACH (each, imports) {
    const struct import *import = *each;
    const char *name = symbol_demangle(context->arena, import->name);
    if (evidence->is_advice)
      diag_warning(
          context,
          "undefined device symbol: %s; it must come from a binary that is loaded with this one",
          name);
    else
      diag_error(context, "undefined device symbol: %s", name);
    for (size_t i = 0; i < import->users.count && i < MOST_USERS; i++)
      diag_detail(context, "used by %s", module_describe(context->arena, import->users.items[i]));
    if (import->users.count > MOST_USERS)
      diag_detail(context, "and by %zu more", import->users.count - MOST_USERS);
    if (!blame_known_definition(&inquiry, import->name, arch) &&
        each - imports.items < MOST_CAUSES && !blame_spelling(&inquiry, import->name))
      blame_link_line(&inquiry);
  }
}

static import_list undefined_in(const struct evidence *evidence) {
  struct arena *arena = evidence->context->arena;
  if (evidence->has_lto_only) return (import_list){0};
  const struct map defined = definitions_index(arena, evidence->linked);
  return imports_not_supplied(evidence->runtime,
                              imports_missing(arena, evidence->linked, &defined));
}

void explain_all_undefined(const struct evidence *evidence) {
  import_list undefined = undefined_in(evidence);
  if (!role_needs_image(evidence->request->role))
    undefined = imports_not_lent(evidence->context, evidence->inputs, undefined);
  explain_undefined(evidence, undefined, NULL);
}

bool has_undefined(const struct evidence *evidence) { return undefined_in(evidence).count; }

bool undefined_may_come_later(const struct evidence *evidence) {
  const import_list undefined = undefined_in(evidence);
  if (!undefined.count) return false;
  const struct inquiry inquiry = inquiry_open(evidence);
  EACH (import, undefined) {
    const char *name = (*import)->name;
    if (map_get(&inquiry.lent, name)) continue;
    if (map_get(&inquiry.left_out, name) || map_get(&inquiry.without_rdc, name)) return false;
  }
  return true;
}

bool explain_duplicates(const struct evidence *evidence) {
  struct context *context = evidence->context;
  struct arena *arena = context->arena;
  struct map first = {0};
  bool found = false, across = false, archived = false, hashed = false;
  EACH (module, evidence->linked)
    EACH (symbol, module_symbols(*module)) {
      if (symbol->linkage != LINKAGE_GLOBAL || map_add(arena, &first, symbol->name, *module))
        continue;
      const struct module *other = map_get(&first, symbol->name);
      diag_error(context, "duplicate device symbol: %s", symbol_demangle(arena, symbol->name));
      diag_detail(context, "defined by %s", module_describe(arena, other));
      diag_detail(context, "and by %s", module_describe(arena, *module));
      found = true;
      archived |= (module_flags(other) & module_flags(*module) & RDCLINK_MODULE_ARCHIVED) &&
                  !text_equal(module_container(other), module_container(*module));
      hashed |= symbol_clang_suffix(symbol->name) != NULL;
      across |= other->library != (*module)->library;
    }
  if (archived) diag_hint(context, "if these are two builds of one static library, drop one");
  if (hashed)
    diag_hint(context,
              "clang gave the statics of two files one name: compile with -fuse-cuid=random");
  else if (found)
    diag_hint(context, "keep one definition, or make each static or inline%s",
              across ? "; a library can also keep its own image, with --separate (RDCLINK_SEPARATE)"
                     : "");
  return found;
}
