#include "link/table_symbols.h"

#include "base/hash.h"
#include "format/state.h"
#include "inputs/definitions.h"
#include "inputs/library_code.h"
#include "inputs/supplied.h"
#include "inputs/unused_members.h"
#include "link/image.h"

struct listing {
  struct arena *arena;
  const struct link *link;
  struct table_writer *table;
  struct map defined;  /* by the listed modules */
  struct map supplied; /* the imports that the driver may define */
  struct map hooks;    /* the imports that their kernels lead to */
  struct map reached;  /* by those kernels: from a module's id to a flag for each symbol */
  const struct tracing *host_use; /* NULL until it is needed */
  ARRAY(struct rdclink_symbol) symbols;
  index_list uses, weak_sizes;
  bool has_weak_constants;
  elf_symbol_list hosts;
  uint8_t host_bind; /* for those of the module that is being listed */
  bool has_outline;  /* the variables of the image are listed */
};

struct visit {
  const struct module *module;
  uint32_t symbol;
};

static void find_hooks(struct listing *listing, module_list modules) {
  struct arena *arena = listing->arena;
  ARRAY(struct visit) todo = {0};
  EACH (module, modules) {
    const symbol_list symbols = module_symbols(*module);
    map_add(arena, &listing->reached, (*module)->id, arena_alloc(arena, symbols.count));
    for (uint32_t i = 0; i < symbols.count; i++)
      if (symbols.items[i].kind == SYMBOL_KERNEL) PUSH(arena, todo, (struct visit){*module, i});
  }
  while (todo.count) {
    const struct visit visit = todo.items[--todo.count];
    bool *seen = (bool *)map_get(&listing->reached, visit.module->id) + visit.symbol;
    if (*seen) continue;
    *seen = true;
    const struct device_symbol *symbol = &module_symbols(visit.module).items[visit.symbol];
    EACH (used, symbol->uses) PUSH(arena, todo, (struct visit){visit.module, *used});
    if (symbol->linkage != LINKAGE_UNDEFINED) continue;
    const struct definition *found = map_get(&listing->defined, symbol->name);
    if (found)
      PUSH(arena, todo,
           (struct visit){found->module,
                          (uint32_t)(found->symbol - module_symbols(found->module).items)});
    else
      map_add(arena, &listing->hooks, symbol->name, symbol);
  }
}

static void find_supplied(struct listing *listing, module_list modules) {
  struct arena *arena = listing->arena;
  const struct link *link = listing->link;
  const import_list open = imports_not_in_tables(
      arena, link->inputs, imports_missing(arena, modules, &listing->defined), &(struct map){0});
  struct map undefined = {0};
  EACH (import, imports_not_supplied(link->selection->runtime, open))
    map_add(arena, &undefined, (*import)->name, *import);
  EACH (import, open)
    if (!map_get(&undefined, (*import)->name))
      map_add(arena, &listing->supplied, (*import)->name, *import);
}

/* Left out are the driver's and the device runtime's symbols, and local ones that lead nowhere. */
static bool matters(const struct listing *listing, const struct device_symbol *symbol) {
  if (symbol->linkage != LINKAGE_UNDEFINED)
    return symbol_is_visible(symbol) || symbol->is_state || symbol->kind == SYMBOL_CONSTANT ||
           symbol->needs_own_link || symbol->uses.count || symbol->calls_indirectly ||
           symbol->address_taken;
  return symbol_is_import(symbol) &&
         (map_get(&listing->defined, symbol->name) ||
          !device_runtime_symbol(listing->link->selection->runtime, symbol->name));
}

/* As the state of NVSHMEM is, in a library that uses it and leaves nvshmem_init to another. */
static bool is_unset(struct listing *listing, const struct module *module,
                     const struct device_symbol *symbol) {
  const struct link *link = listing->link;
  const bool *reached = map_get(&listing->reached, module->id);
  if (!symbol->is_blank || !symbol->is_state || symbol->uses.count || !module->archive ||
      !reached[symbol - module_symbols(module).items])
    return false;
  if (!listing->host_use)
    listing->host_use = host_use_trace(listing->arena, link->request, link->inputs);
  return !host_may_set(listing->host_use, link->inputs, module, symbol->name);
}

static uint32_t flags_of(struct listing *listing, const struct module *module,
                         const struct device_symbol *symbol) {
  static const uint32_t by_linkage[] = {[LINKAGE_UNDEFINED] = RDCLINK_SYMBOL_IMPORT,
                                        [LINKAGE_LOCAL] = 0,
                                        [LINKAGE_WEAK] = RDCLINK_SYMBOL_WEAK,
                                        [LINKAGE_GLOBAL] = RDCLINK_SYMBOL_STRONG};
  static const uint32_t by_kind[] = {[SYMBOL_FUNCTION] = 0,
                                     [SYMBOL_KERNEL] = RDCLINK_SYMBOL_KERNEL,
                                     [SYMBOL_SHARED] = RDCLINK_SYMBOL_OWN_LINK,
                                     [SYMBOL_VARIABLE] = RDCLINK_SYMBOL_DATA,
                                     [SYMBOL_CONSTANT] =
                                         RDCLINK_SYMBOL_DATA | RDCLINK_SYMBOL_CONSTANT};
  uint32_t flags = by_linkage[symbol->linkage] | by_kind[symbol->kind];
  if (symbol->is_state) flags |= RDCLINK_SYMBOL_STATE;
  if (is_unset(listing, module, symbol)) flags |= RDCLINK_SYMBOL_UNSET;
  if (symbol->needs_own_link) flags |= RDCLINK_SYMBOL_OWN_LINK;
  if (symbol->address_taken) flags |= RDCLINK_SYMBOL_ADDRESSED;
  if (symbol->is_state && symbol->size && symbol->size < sizeof(void *))
    flags |= RDCLINK_SYMBOL_NARROW;
  if (symbol->calls_indirectly) flags |= RDCLINK_SYMBOL_CALLS;
  if (symbol->linkage == LINKAGE_UNDEFINED) {
    if (map_get(&listing->supplied, symbol->name)) flags |= RDCLINK_SYMBOL_RESERVED;
    if (map_get(&listing->hooks, symbol->name)) flags |= RDCLINK_SYMBOL_HOOK;
  } else if (symbol->kind == SYMBOL_KERNEL && symbol->uses.count &&
             module_lists_references(module) && !module_refers_to(module, symbol)) {
    flags |= RDCLINK_SYMBOL_UNREFERENCED;
  }
  return flags;
}

/* The shadows that the loader may give another binary's address, or that are another's. */
static struct map exported_shadows(const struct listing *listing, struct choice choice) {
  const struct role role = listing->link->request->role;
  struct map shadows = {0};
  /* An adopted module is borrowed too, if a device link by nvcc gets it first. */
  const bool may_lose = role.is_library && (choice.flags & RDCLINK_MODULE_ADOPTED);
  if (choice_is_borrowed(choice) || may_lose)
    EACH (symbol, module_code(choice.module)->symbols)
      if (library_exports(listing->arena, choice.module->library, symbol->name))
        map_add(listing->arena, &shadows, symbol->name, symbol);
  if (!(choice.flags & RDCLINK_MODULE_STATEFUL) || !table_module_is_own(choice.flags) ||
      choice.module->device_only || !choice.module->host || role.is_plugin || role.is_separate)
    return shadows;
  EACH (symbol, elf_file_host_symbols(listing->arena, choice.module->host))
    if (symbol->type == STT_OBJECT && elf_symbol_is_offered(symbol) &&
        ELF64_ST_VISIBILITY(symbol->other) == STV_DEFAULT)
      map_add(listing->arena, &shadows, symbol->name, symbol);
  return shadows;
}

static uint32_t detail_of(struct listing *listing, symbol_list symbols,
                          const struct device_symbol *symbol, const struct map *shadows) {
  if (symbol->is_state) {
    if (!map_get(shadows, symbol->name)) return 0;
    PUSH(listing->arena, listing->hosts,
         (struct elf_symbol){.name = symbol->name, .bind = listing->host_bind});
    return (uint32_t)listing->hosts.count;
  }
  uint32_t fingerprint = symbol->fingerprint;
  EACH (used, symbol->uses)
    if (symbol->linkage == LINKAGE_WEAK)
      fingerprint += (uint32_t)rdclink_key(symbols.items[*used].name);
  return fingerprint;
}

/* For each symbol. No source can take the plain address of a virtual function. */
static uint32_t *find_pointer_flags(struct arena *arena, symbol_list symbols) {
  uint32_t *flags = arena_alloc(arena, symbols.count * sizeof *flags);
  for (size_t i = 0; i < symbols.count; i++)
    if (symbols.items[i].address_taken) flags[i] = RDCLINK_SYMBOL_POINTED;
  EACH (symbol, symbols)
    if (symbol_is_vtable(symbol->name))
      EACH (used, symbol->uses)
        if (symbols.items[*used].kind == SYMBOL_FUNCTION) {
          flags[symbol - symbols.items] = RDCLINK_SYMBOL_VTABLE;
          flags[*used] = 0;
        }
  return flags;
}

static void list_symbols(struct listing *listing, struct choice choice, struct rdclink_code *code) {
  const symbol_list symbols = module_symbols(choice.module);
  const struct map shadows = exported_shadows(listing, choice);
  /* An adopted library may be missing from the link line. And clang's own link of a program takes
   * no member of an archive for its variables alone. */
  const bool may_be_absent =
      (choice.flags & RDCLINK_MODULE_ADOPTED) ||
      (choice.module->is_offloaded && !listing->link->request->role.is_library);
  listing->host_bind = may_be_absent ? STB_WEAK : STB_GLOBAL;
  const uint32_t *pointer_flags_by_symbol = find_pointer_flags(listing->arena, symbols);
  uint32_t *indices = arena_alloc(listing->arena, symbols.count * sizeof *indices);
  for (size_t i = 0; i < symbols.count; i++)
    indices[i] = matters(listing, &symbols.items[i]) ? code->first_symbol + code->symbol_count++
                                                     : UINT32_MAX;
  EACH (symbol, symbols) {
    if (indices[symbol - symbols.items] == UINT32_MAX) continue;
    const uint32_t pointer_flag = pointer_flags_by_symbol[symbol - symbols.items];
    const bool named = symbol->is_state || pointer_flag || symbol->linkage == LINKAGE_GLOBAL ||
                       symbol->linkage == LINKAGE_UNDEFINED || symbol->kind == SYMBOL_CONSTANT ||
                       (symbol->linkage == LINKAGE_WEAK && state_is_possible(symbol)) ||
                       symbol->needs_own_link;
    const struct rdclink_symbol record = {
        rdclink_key(symbol->name), table_add_string(listing->table, named ? symbol->name : NULL),
        flags_of(listing, choice.module, symbol) | pointer_flag, (uint32_t)listing->uses.count,
        detail_of(listing, symbols, symbol, &shadows)};
    PUSH(listing->arena, listing->symbols, record);
    EACH (used, symbol->uses)
      if (indices[*used] != UINT32_MAX) PUSH(listing->arena, listing->uses, indices[*used]);
    const bool is_weak_constant =
        symbol->kind == SYMBOL_CONSTANT && symbol->linkage == LINKAGE_WEAK;
    PUSH(listing->arena, listing->weak_sizes, is_weak_constant ? (uint32_t)symbol->size : 0);
    listing->has_weak_constants |= is_weak_constant;
    if (symbol->kind != SYMBOL_CONSTANT) continue;
    if (symbol->is_state || symbol->linkage != LINKAGE_LOCAL)
      code->flags |= RDCLINK_CODE_SHARES_CONSTANTS;
  }
}

static uint32_t pointer_flags(const struct code *code) {
  return (code->takes_addresses ? RDCLINK_CODE_TAKES_ADDRESSES : 0U) |
         (code->calls_indirectly ? RDCLINK_CODE_CALLS_INDIRECTLY : 0U);
}

/* LTO IR shows no symbols, but the image shows which variables a later binary can share. The first
 * such module stands for them all. */
static void outline_from_image(struct listing *listing, struct rdclink_code *code) {
  const struct image *image = listing->link->image;
  struct fatbin fatbin;
  struct code linked;
  if (!image || !image->entries.count) return;
  if (!listing->has_outline) {
    fatbin_join(listing->arena, image->entries, &fatbin);
    if (code_read(listing->arena, &fatbin, &linked)) return;
    code->flags |= pointer_flags(&linked);
    KEEP(symbol, linked.symbols, state_is_possible(symbol));
    EACH (symbol, linked.symbols) {
      const uint32_t flags = RDCLINK_SYMBOL_DATA | RDCLINK_SYMBOL_STATE |
                             (symbol->kind == SYMBOL_CONSTANT ? RDCLINK_SYMBOL_CONSTANT : 0);
      PUSH(listing->arena, listing->symbols,
           (struct rdclink_symbol){rdclink_key(symbol->name),
                                   table_add_string(listing->table, symbol->name), flags,
                                   (uint32_t)listing->uses.count, 0});
      PUSH(listing->arena, listing->weak_sizes, 0);
      code->symbol_count++;
    }
  }
  listing->has_outline = true;
  code->flags |= RDCLINK_CODE_FROM_IMAGE;
}

static void add_code(struct listing *listing, struct choice choice, size_t position) {
  struct rdclink_code code = {.first_symbol = (uint32_t)listing->symbols.count};
  if (!(choice.flags & (RDCLINK_MODULE_DEVRT | RDCLINK_MODULE_OPTIONAL))) {
    list_symbols(listing, choice, &code);
    if (choice.flags & RDCLINK_MODULE_LTO_ONLY) outline_from_image(listing, &code);
    code.constant_size = (uint32_t)module_own_constant_size(choice.module);
    if (choice_is_borrowed(choice)) code.flags |= RDCLINK_CODE_BORROWED;
    code.flags |= pointer_flags(module_code(choice.module));
  }
  table_fill(listing->table, position, &code, sizeof code);
}

static void add_hosts(const struct listing *listing) {
  struct object *object = listing->table->object;
  const size_t size = listing->hosts.count * sizeof(uint64_t);
  if (!size) return;
  const uint32_t section =
      object_add_section(object, ".data.rel.ro.rdclink", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, 8);
  object_append(object, section, (struct bytes){arena_alloc(listing->arena, size), size});
  for (size_t i = 0; i < listing->hosts.count; i++)
    object_refer(object, section, i * sizeof(uint64_t), REFERENCE_ADDRESS,
                 object_add_symbol(object, listing->hosts.items[i]), 0);
  table_refer(listing->table, offsetof(struct rdclink_table_v2, hosts),
              object_section_symbol(object, section), 0);
}

static int compare_code(const void *left, const void *right) {
  const struct rdclink_hash a = fatbin_hash(&(*(const struct module *const *)left)->fatbin),
                            b = fatbin_hash(&(*(const struct module *const *)right)->fatbin);
  return a.low != b.low ? (a.low > b.low) - (a.low < b.low) : (a.high > b.high) - (a.high < b.high);
}

/* An edit to host code can give a module a new id, and so a new place in the table. */
static void identify(const struct link *link, struct rdclink_table_v2 *header) {
  module_list own = selection_own_modules(link->context->arena, link->selection);
  SORT(own, compare_code);
  EACH (module, own) {
    header->identity.code = hash_chain(header->identity.code, fatbin_hash(&(*module)->fatbin));
    header->identity.references += module_reference_hash(*module).low;
  }
  header->architectures = modules_architectures(link->context->arena, own);
}

void table_symbols_add(const struct link *link, struct table_writer *table,
                       struct rdclink_table_v2 *header) {
  struct arena *arena = link->context->arena;
  const choice_list listed = link->selection->listed;
  struct listing listing = {.arena = arena, .link = link, .table = table};
  module_list modules = {0};
  EACH (choice, listed) {
    if (choice->flags & RDCLINK_MODULE_LTO_ONLY) header->flags |= RDCLINK_TABLE_OPAQUE;
    if (choice_is_borrowed(*choice)) header->flags |= RDCLINK_TABLE_BORROWS;
    if (!(choice->flags & (RDCLINK_MODULE_DEVRT | RDCLINK_MODULE_OPTIONAL)))
      PUSH(arena, modules, choice->module);
  }
  listing.defined = definitions_index(arena, modules);
  find_hooks(&listing, modules);
  find_supplied(&listing, modules);
  uint32_t release = 0;
  EACH (module, modules)
    if (module_code(*module)->release > release) release = module_code(*module)->release;
  header->flags |= release << RDCLINK_TABLE_RELEASE_SHIFT;
  header->code = table_add_array(table, NULL, listed.count, sizeof(struct rdclink_code)).first;
  for (size_t i = 0; i < listed.count; i++)
    add_code(&listing, listed.items[i], header->code + i * sizeof(struct rdclink_code));
  header->symbols = table_add_array(table, listing.symbols.items, listing.symbols.count,
                                    sizeof(struct rdclink_symbol));
  header->uses = table_add_array(table, listing.uses.items, listing.uses.count, sizeof(uint32_t));
  if (listing.has_weak_constants)
    header->weak_sizes =
        table_add_array(table, listing.weak_sizes.items, listing.symbols.count, sizeof(uint32_t))
            .first;
  header->host_count = (uint32_t)listing.hosts.count;
  add_hosts(&listing);
  identify(link, header);
}
