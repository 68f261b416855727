#include "inputs/unused_members.h"

#include "base/hash.h"
#include "format/elf_reach.h"
#include "inputs/definitions.h"

struct candidate {
  const struct unit *unit;
  module_list modules;
  bool used;
};

struct tracing {
  struct arena *arena;
  struct map by_contents; /* all three lead to a candidate */
  struct map by_host_symbol, by_device_symbol;
  struct map wanted; /* the host symbols that something in use names */
  VECTOR(struct candidate *) used;
  bool host_only;
};

static const char *contents_key(struct arena *arena, const struct unit *unit) {
  return hash_text(arena, hash_bytes(unit->elf.bytes));
}

static elf_symbol_list host_symbols(struct arena *arena, const struct elf_file *file) {
  elf_symbol_list symbols;
  return elf_file_symbols(arena, file, file->header.e_type == ET_REL ? SHT_SYMTAB : SHT_DYNSYM,
                          &symbols)
             ? (elf_symbol_list){0}
             : symbols;
}

static struct candidate *add_candidate(struct tracing *tracing, const struct unit *unit) {
  struct arena *arena = tracing->arena;
  const char *key = contents_key(arena, unit);
  struct candidate *candidate = map_get(&tracing->by_contents, key);
  if (candidate) return candidate;
  candidate = NEW(arena, struct candidate);
  candidate->unit = unit;
  map_add(arena, &tracing->by_contents, key, candidate);
  const elf_symbol_list symbols = host_symbols(arena, &unit->elf);
  FOR_EACH (symbol, symbols)
    if (symbol->bind != STB_LOCAL && symbol->section != SHN_UNDEF)
      map_add(arena, &tracing->by_host_symbol, symbol->name, candidate);
  return candidate;
}

static void use(struct tracing *tracing, struct candidate *candidate) {
  if (!candidate || candidate->used) return;
  candidate->used = true;
  PUSH(tracing->arena, tracing->used, candidate);
}

static void use_host_symbol(struct tracing *tracing, const char *name) {
  struct candidate *candidate = map_get(&tracing->by_host_symbol, name);
  if (candidate) map_add(tracing->arena, &tracing->wanted, name, candidate);
  use(tracing, candidate);
}

static void use_host_imports(struct tracing *tracing, const struct elf_file *file) {
  const elf_symbol_list symbols = host_symbols(tracing->arena, file);
  FOR_EACH (symbol, symbols)
    if (symbol->bind == STB_GLOBAL && symbol->section == SHN_UNDEF)
      use_host_symbol(tracing, symbol->name);
}

static void use_device_imports(struct tracing *tracing, module_list modules) {
  if (tracing->host_only) return;
  FOR_EACH (module, modules) {
    const symbol_list symbols = module_symbols(*module);
    FOR_EACH (symbol, symbols)
      if (symbol->linkage == LINKAGE_UNDEFINED)
        use(tracing, map_get(&tracing->by_device_symbol, symbol->name));
  }
}

static void offer_code(struct tracing *tracing, struct candidate *candidate, module_list modules) {
  candidate->modules = modules;
  FOR_EACH (module, modules) {
    const symbol_list symbols = module_symbols(*module);
    FOR_EACH (symbol, symbols)
      if (symbol_is_visible(symbol))
        map_add(tracing->arena, &tracing->by_device_symbol, symbol->name, candidate);
  }
}

/* What the linker takes in any case comes first, so that its definitions win. Archives without RDC
 * count too: a member of one may use a member of another. */
static void find_candidates(struct tracing *tracing, const struct inputs *inputs) {
  struct arena *arena = tracing->arena;
  FOR_EACH (each, inputs->gathered)
    FOR_EACH (unit, each->other_units) {
      struct candidate *candidate = add_candidate(tracing, unit);
      module_list modules = {0};
      if (!modules_read(arena, &unit->elf, unit->name, &modules))
        offer_code(tracing, candidate, modules);
      use(tracing, candidate);
    }
  FOR_EACH (file, inputs->files) {
    unit_list units = {0};
    if (!units_of_file(arena, *file, &units))
      FOR_EACH (unit, units)
        if (unit->elf.header.e_type == ET_REL) add_candidate(tracing, unit);
  }
  FOR_EACH (member, inputs->members)
    offer_code(tracing, add_candidate(tracing, &member->unit), member->modules);
}

/* Options such as -u and --entry name symbols, and the start files call main. */
static void use_named_symbols(struct tracing *tracing, string_list words) {
  use_host_symbol(tracing, "main");
  FOR_EACH (word, words) {
    const string_list pieces = text_split(tracing->arena, *word, ',');
    FOR_EACH (piece, pieces) {
      const string_list names =
          text_split(tracing->arena, text_starts(*piece, "-u") ? *piece + 2 : *piece, '=');
      FOR_EACH (name, names) use_host_symbol(tracing, *name);
    }
  }
}

static void trace(struct tracing *tracing, const struct request *request,
                  const struct inputs *inputs) {
  find_candidates(tracing, inputs);
  use_named_symbols(tracing, request->line.words);
  FOR_EACH (library, inputs->named) use_host_imports(tracing, &(*library)->elf);
  FOR_EACH (code, inputs->code)
    if (!library_keeps_own_link(tracing->arena, code->library))
      use_device_imports(tracing, code->modules);
  for (size_t i = 0; i < tracing->used.count; i++) {
    const struct candidate *candidate = tracing->used.items[i];
    use_host_imports(tracing, &candidate->unit->elf);
    use_device_imports(tracing, candidate->modules);
  }
}

static bool is_used(const struct tracing *tracing, const struct unit *unit) {
  const struct candidate *candidate =
      map_get(&tracing->by_contents, contents_key(tracing->arena, unit));
  return !candidate || candidate->used;
}

unit_list units_in_use(struct arena *arena, const struct request *request,
                       const struct inputs *inputs, unit_list units) {
  struct tracing tracing = {.arena = arena};
  trace(&tracing, request, inputs);
  unit_list used = {0};
  FOR_EACH (unit, units)
    if (is_used(&tracing, unit)) PUSH(arena, used, *unit);
  return used;
}

const struct tracing *host_use_trace(struct arena *arena, const struct request *request,
                                     const struct inputs *inputs) {
  struct tracing *tracing = NEW(arena, struct tracing);
  *tracing = (struct tracing){.arena = arena, .host_only = true};
  trace(tracing, request, inputs);
  return tracing;
}

bool host_may_set(const struct tracing *tracing, const struct inputs *inputs,
                  const struct module *module, const char *variable) {
  FOR_EACH (member, inputs->members)
    FOR_EACH (each, member->modules)
      if (text_equal((*each)->id, module->id))
        return is_used(tracing, &member->unit) &&
               elf_reaches(tracing->arena, &member->unit.elf, &tracing->wanted, "__cudaRegisterVar",
                           variable);
  return true;
}

const struct inputs *inputs_without_unused_members(struct arena *arena,
                                                   const struct request *request,
                                                   const struct inputs *inputs) {
  struct tracing tracing = {.arena = arena};
  trace(&tracing, request, inputs);
  struct inputs *rest = arena_copy(arena, inputs, sizeof *inputs);
  rest->members = (__typeof__(rest->members)){0};
  rest->modules = (module_list){0};
  rest->objects = (unit_list){0};
  struct map unused = {0};
  FOR_EACH (member, inputs->members) {
    if (is_used(&tracing, &member->unit))
      PUSH(arena, rest->members, *member);
    else
      FOR_EACH (module, member->modules)
        map_add(arena, &unused, text_format(arena, "%p", (const void *)*module), *module);
  }
  FOR_EACH (module, inputs->modules)
    if (!map_get(&unused, text_format(arena, "%p", (const void *)*module)))
      PUSH(arena, rest->modules, *module);
  FOR_EACH (unit, inputs->objects)
    if (is_used(&tracing, unit)) PUSH(arena, rest->objects, *unit);
  return rest->members.count < inputs->members.count ? rest : NULL;
}
