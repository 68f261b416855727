#include "inputs/unused_members.h"

#include "base/hash.h"
#include "format/elf_reach.h"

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
  ARRAY(struct candidate *) used;
  bool host_only;
};

static const char *contents_key(struct arena *arena, const struct unit *unit) {
  return hash_text(arena, hash_bytes(unit->elf.bytes));
}

static struct candidate *add_candidate(struct tracing *tracing, const struct unit *unit) {
  struct arena *arena = tracing->arena;
  const char *key = contents_key(arena, unit);
  struct candidate *candidate = map_get(&tracing->by_contents, key);
  if (candidate) return candidate;
  candidate = NEW(arena, struct candidate);
  candidate->unit = unit;
  map_add(arena, &tracing->by_contents, key, candidate);
  EACH (symbol, elf_file_host_symbols(arena, &unit->elf))
    if (elf_symbol_is_offered(symbol))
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
  EACH (symbol, elf_file_host_symbols(tracing->arena, file))
    if (symbol->bind == STB_GLOBAL && symbol->section == SHN_UNDEF)
      use_host_symbol(tracing, symbol->name);
}

static void use_device_imports(struct tracing *tracing, module_list modules) {
  if (tracing->host_only) return;
  EACH (module, modules)
    EACH (symbol, module_symbols(*module))
      if (symbol->linkage == LINKAGE_UNDEFINED)
        use(tracing, map_get(&tracing->by_device_symbol, symbol->name));
}

static void offer_code(struct tracing *tracing, struct candidate *candidate, module_list modules) {
  candidate->modules = modules;
  EACH (module, modules)
    EACH (symbol, module_symbols(*module))
      if (symbol_is_visible(symbol))
        map_add(tracing->arena, &tracing->by_device_symbol, symbol->name, candidate);
}

/* What the linker takes in any case comes first, so that its definitions win. Archives without RDC
 * count too: a member of one may use a member of another. */
static void find_candidates(struct tracing *tracing, const struct inputs *inputs) {
  struct arena *arena = tracing->arena;
  EACH (each, inputs->gathered)
    EACH (unit, each->other_units) {
      struct candidate *candidate = add_candidate(tracing, unit);
      module_list modules = {0};
      if (!modules_read(arena, &unit->elf, unit->name, &modules))
        offer_code(tracing, candidate, modules);
      use(tracing, candidate);
    }
  EACH (file, inputs->files) {
    unit_list units = {0};
    if (!units_of_file(arena, *file, &units))
      EACH (unit, units)
        if (unit->elf.header.e_type == ET_REL) add_candidate(tracing, unit);
  }
  EACH (member, inputs->members)
    offer_code(tracing, add_candidate(tracing, &member->unit), member->modules);
}

/* Options such as -u and --entry name symbols, and the start files call main. */
static void use_named_symbols(struct tracing *tracing, string_list words) {
  use_host_symbol(tracing, "main");
  EACH (word, words)
    EACH (piece, text_split(tracing->arena, *word, ',')) {
      const string_list names =
          text_split(tracing->arena, text_starts(*piece, "-u") ? *piece + 2 : *piece, '=');
      EACH (name, names) use_host_symbol(tracing, *name);
    }
}

static void trace(struct tracing *tracing, const struct request *request,
                  const struct inputs *inputs) {
  find_candidates(tracing, inputs);
  use_named_symbols(tracing, request->line.words);
  EACH (library, inputs->named) use_host_imports(tracing, &(*library)->elf);
  EACH (code, inputs->code)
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
  EACH (unit, units)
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
  EACH (member, inputs->members)
    EACH (each, member->modules)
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
  EACH (member, inputs->members) {
    if (is_used(&tracing, &member->unit))
      PUSH(arena, rest->members, *member);
    else
      EACH (module, member->modules)
        map_add(arena, &unused, text_format(arena, "%p", (const void *)*module), *module);
  }
  EACH (module, inputs->modules)
    if (!map_get(&unused, text_format(arena, "%p", (const void *)*module)))
      PUSH(arena, rest->modules, *module);
  EACH (unit, inputs->objects)
    if (is_used(&tracing, unit)) PUSH(arena, rest->objects, *unit);
  return rest->members.count < inputs->members.count ? rest : NULL;
}
