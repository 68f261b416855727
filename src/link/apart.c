#include "link/apart.h"

#include "base/hash.h"
#include "format/cubin.h"
#include "inputs/definitions.h"
#include "link/image.h"

/* The link's own modules, or those of one library. Parts that must share an image form a tree. */
struct part {
  const struct library *library; /* NULL for the own */
  module_list modules;
  struct part *parent;
  module_list family; /* of a root: the modules of its tree */
  bool stays_out;
};
typedef VECTOR(struct part *) part_list;

static struct part *root_of(struct part *part) {
  while (part->parent) part = part->parent;
  return part;
}

static void tie(struct part *one, struct part *other) {
  if (root_of(one) != root_of(other)) root_of(other)->parent = root_of(one);
}

/* A library without a table has no other link to go to, and LTO IR does not say what it needs. */
static part_list list_parts(const struct link *link) {
  struct arena *arena = link->context->arena;
  part_list parts = {0};
  PUSH(arena, parts, NEW(arena, struct part));
  parts.items[0]->modules = link->inputs->modules;
  FOR_EACH (code, link->inputs->code) {
    if (!code->modules.count || library_keeps_own_link(arena, code->library)) continue;
    struct part *part = NEW(arena, struct part);
    *part = (struct part){.library = code->library, .modules = code->modules};
    if (code->library->kind != LIBRARY_TABLED || link->selection->has_lto_only)
      tie(parts.items[0], part);
    PUSH(arena, parts, part);
  }
  return parts;
}

/* Ties the part to the first that had this key. */
static void tie_by(struct arena *arena, struct map *first, const char *key, struct part *part) {
  if (!map_add(arena, first, key, part)) tie(map_get(first, key), part);
}

static bool is_exported(struct arena *arena, const struct part *part, const char *name) {
  return !part->library || library_exports(arena, part->library, name);
}

static void tie_by_definitions(struct arena *arena, part_list parts) {
  struct map first = {0};
  FOR_EACH (part, parts)
    FOR_EACH (module, (*part)->modules) {
      if (module_flags(*module) & RDCLINK_MODULE_DEVRT) continue;
      if (module_flags(*module) & RDCLINK_MODULE_STATEFUL)
        tie_by(arena, &first, hash_text(arena, fatbin_hash(&(*module)->fatbin)), *part);
      const symbol_list symbols = module_symbols(*module);
      FOR_EACH (symbol, symbols)
        if (symbol->linkage == LINKAGE_WEAK
                ? symbol->is_state
                : symbol->linkage == LINKAGE_GLOBAL && symbol->kind != SYMBOL_FUNCTION &&
                      is_exported(arena, *part, symbol->name))
          tie_by(arena, &first, symbol->name, *part);
    }
}

static void tie_by_imports(struct arena *arena, part_list parts) {
  struct map *defined = arena_alloc(arena, parts.count * sizeof *defined);
  for (size_t i = 0; i < parts.count; i++)
    defined[i] = definitions_index(arena, parts.items[i]->modules);
  for (size_t user = 0; user < parts.count; user++) {
    const import_list imports = imports_missing(arena, parts.items[user]->modules, &defined[user]);
    FOR_EACH (import, imports)
      for (size_t i = 0; i < parts.count; i++) {
        const struct definition *found = map_get(&defined[i], (*import)->name);
        if (found && !(module_flags(found->module) & RDCLINK_MODULE_DEVRT))
          tie(parts.items[user], parts.items[i]);
      }
  }
}

static void tie_by_pointers(part_list parts) {
  struct part *taker = NULL, *caller = NULL;
  for (int pass = 0; pass < 2; pass++)
    FOR_EACH (part, parts)
      FOR_EACH (module, (*part)->modules) {
        if (module_flags(*module) & RDCLINK_MODULE_DEVRT) continue;
        if (module_code(*module)->takes_addresses) taker = *part;
        if (module_code(*module)->calls_indirectly) caller = *part;
        if (taker && caller) tie(taker, caller);
      }
}

/* 0 if one of them has no code for it. */
static uint32_t lowest_virtual_arch(module_list modules, struct arch arch, bool lto,
                                    const struct module **lowest) {
  uint32_t least = arch.number;
  FOR_EACH (module, modules) {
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
  FOR_EACH (module, link->selection->linked)
    FOR_EACH (entry, (*module)->fatbin.entries)
      if (!given) arch_list_add(link->context->arena, &archs, entry->arch);
  return archs;
}

/* What the parts that stay in have taken. */
struct room {
  struct map names;
  uint64_t constant_size;
};

static bool fits(struct arena *arena, struct room *room, module_list modules, bool take) {
  uint64_t constant_size = room->constant_size;
  bool clashes = false;
  FOR_EACH (module, modules) {
    const struct module *twin = map_get(&room->names, (*module)->id);
    if (module_flags(*module) & RDCLINK_MODULE_DEVRT ||
        (twin && hash_equal(fatbin_hash(&twin->fatbin), fatbin_hash(&(*module)->fatbin))))
      continue;
    clashes |= twin != NULL;
    if (take) map_add(arena, &room->names, (*module)->id, *module);
    const symbol_list symbols = module_symbols(*module);
    FOR_EACH (symbol, symbols) {
      if (symbol->linkage == LINKAGE_UNDEFINED) continue;
      const bool known = map_get(&room->names, symbol->name);
      clashes |= known && symbol->linkage == LINKAGE_GLOBAL;
      if (symbol->kind == SYMBOL_CONSTANT && !(known && symbol->linkage == LINKAGE_WEAK))
        constant_size += (symbol->size + 7) / 8 * 8;
      if (take && symbol_is_visible(symbol)) map_add(arena, &room->names, symbol->name, *module);
    }
  }
  if (take) room->constant_size = constant_size;
  return !clashes && constant_size <= CONSTANT_BANK_SIZE;
}

static void choose_who_stays_out(const struct link *link, part_list parts) {
  struct arena *arena = link->context->arena;
  const arch_list archs = archs_at_stake(link);
  const bool lto = link->selection->lto;
  const struct part *main = NULL;
  struct room room = {0};
  struct map seen = {0};
  FOR_EACH (part, parts)
    FOR_EACH (module, (*part)->modules) PUSH(arena, root_of(*part)->family, *module);
  FOR_EACH (part, parts) {
    struct part *root = root_of(*part);
    if (!root->family.count ||
        !map_add(arena, &seen, root->library ? root->library->path : "", root))
      continue;
    if (!main) main = root;
    root->stays_out = root != main && !fits(arena, &room, root->family, false);
    FOR_EACH (arch, archs)
      root->stays_out |= root != main && lowest_virtual_arch(root->family, *arch, lto, NULL) !=
                                             lowest_virtual_arch(main->family, *arch, lto, NULL);
    if (!root->stays_out) fits(arena, &room, root->family, true);
  }
}

const struct inputs *inputs_without_unrelated(const struct link *link) {
  struct arena *arena = link->context->arena;
  /* A member that its group's image lacked would count as out of date. */
  if (!link->selection || !link->selection->libraries.count || link->request->role->is_group)
    return NULL;
  const part_list parts = list_parts(link);
  tie_by_definitions(arena, parts);
  tie_by_imports(arena, parts);
  tie_by_pointers(parts);
  choose_who_stays_out(link, parts);
  struct inputs *rest = arena_copy(arena, link->inputs, sizeof *rest);
  rest->code = (__typeof__(rest->code)){0};
  FOR_EACH (code, link->inputs->code) {
    bool stays_out = false;
    FOR_EACH (part, parts)
      stays_out |= (*part)->library == code->library && root_of(*part)->stays_out;
    if (!stays_out) PUSH(arena, rest->code, *code);
  }
  rest->has_apart = true;
  return rest->code.count < link->inputs->code.count ? rest : NULL;
}

/* Tables of version 2 tell this with no code being read. Of an older library, one module is asked.
 */
static bool mixes_architectures(const struct link *link) {
  struct arena *arena = link->context->arena;
  uint64_t first = modules_architectures(arena, link->inputs->modules);
  FOR_EACH (code, link->inputs->code) {
    if (!code->modules.count || library_keeps_own_link(arena, code->library)) continue;
    const struct table *table = code->library->tables.count ? code->library->tables.items : NULL;
    const uint64_t own =
        table && table->v2 ? table->v2->architectures
                           : modules_architectures(arena, (module_list){code->modules.items, 1, 0});
    if (first && own && own != first) return true;
    if (own) first = own;
  }
  return false;
}

bool image_does_harm(const struct link *link) {
  return link->image && link->selection->shares &&
         (link->image->pruned || mixes_architectures(link));
}

void warn_of_lowering(const struct link *link) {
  struct context *context = link->context;
  struct fatbin fatbin = {0};
  if (link->image && link->selection->shares && mixes_architectures(link))
    fatbin_join(context->arena, link->image->entries, &fatbin);
  FOR_EACH (entry, fatbin.entries) {
    const struct module *lowest = NULL;
    const uint32_t number = entry_virtual_arch(entry);
    if (number < entry->arch.number)
      lowest_virtual_arch(link->selection->linked, entry->arch, link->selection->lto, &lowest);
    if (!lowest) continue;
    FOR_EACH (module, link->selection->linked) {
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
