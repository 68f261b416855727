/* Two plugins that are built apart may each define `weights`, or each have a private copy of one
 * static library. A successor must hold both, but a linker has one meaning for a name. So the
 * second meaning gets an alias, under which the code of its binaries is linked.
 *
 * A meaning is known by its first definition. Which definitions are one follows rules.c. */
#include "plan/aliases.h"

#include "plan/bank.h"
#include "plan/rules.h"

struct naming {
  struct draft *draft;
  struct index meanings;    /* by key */
  struct index meant;       /* by binary and key: the meaning that the name has there */
  struct index definitions; /* by key: the visible ones, once for each binary */
  struct index kept;        /* the draft's modules, by their key */
  alias_array aliases;
};

static uint64_t key_of(struct place symbol) { return place_symbol(symbol)->key; }

static uint64_t key_within(const struct node *node, uint64_t key) {
  return key ^ (uintptr_t)node * 0x9e3779b97f4a7c15U;
}

static bool are_one_place(struct place one, struct place other) {
  return one.node == other.node && one.symbol == other.symbol;
}

/* No node if the name has no meaning there yet. */
static struct place meaning_in(const struct naming *naming, const struct node *node, uint64_t key) {
  const struct index_entry *entry = index_first(&naming->meant, key_within(node, key));
  return entry ? entry->place : (struct place){0};
}

static struct place meaning_of(const struct naming *naming, struct place symbol) {
  return meaning_in(naming, symbol.node, key_of(symbol));
}

/* The first is 0, and keeps its name. */
static uint32_t number_of(const struct naming *naming, struct place meaning) {
  uint32_t number = 0;
  EACH_ENTRY (entry, &naming->meanings, key_of(meaning)) {
    if (are_one_place(entry->place, meaning)) break;
    number++;
  }
  return number;
}

static void note_ambiguity(struct naming *naming, struct place one, struct place other) {
  struct finding *problem = &naming->draft->problem;
  if (problem->kind) return;
  const enum finding_kind kind = SYMBOL_IS(one, STATE) ? FINDING_TWO_COPIES : FINDING_DUPLICATE;
  *problem = (struct finding){.kind = kind, .first = one, .second = other};
}

/* A binary has one meaning for a name. */
static void give_meaning(struct naming *naming, struct node *node, struct place meaning) {
  if (!meaning.node) return;
  const struct place known = meaning_in(naming, node, key_of(meaning));
  if (known.node && !are_one_place(known, meaning)) note_ambiguity(naming, known, meaning);
  if (known.node) return;
  index_add(&naming->meant, key_within(node, key_of(meaning)), meaning);
  const uint32_t number = number_of(naming, meaning);
  if (number) APPEND(naming->aliases, (struct alias){node, key_of(meaning), number});
}

/* `meaning` has no node if the symbol is the first of its own. */
static void define(struct naming *naming, struct place symbol, struct place meaning) {
  if (!meaning.node) index_add(&naming->meanings, key_of(symbol), symbol);
  if (SYMBOL_IS(symbol, VISIBLE)) index_add(&naming->definitions, key_of(symbol), symbol);
  give_meaning(naming, symbol.node, meaning.node ? meaning : symbol);
}

/* Of two copies of a module or a symbol. */
static bool count_as_one(struct load_graph *graph, struct place one, struct place other,
                         bool is_state) {
  if (one.node == other.node) return true;
  return (is_state ? rules_may_merge_variables : rules_may_merge_code)(graph, one, other);
}

/* The module of the draft that stands for this one. No node if there is none. */
static struct place twin_of(const struct naming *naming, struct place module) {
  EACH_ENTRY (entry, &naming->kept, place_module_key(module))
    if (count_as_one(naming->draft->graph, entry->place, module, MODULE_IS(module, STATEFUL)))
      return entry->place;
  return (struct place){0};
}

static void define_own_symbols(struct naming *naming, struct place module) {
  const struct place twin = twin_of(naming, module);
  if (!twin.node) {
    index_add(&naming->kept, place_module_key(module), module);
    APPEND(naming->draft->modules, module);
  }
  EACH_SYMBOL (each, module)
    if (!SYMBOL_IS(each, IMPORT) && !SYMBOL_IS(each, WEAK) && !meaning_of(naming, each).node)
      define(naming, each, twin.node ? meaning_in(naming, twin.node, key_of(each)) : twin);
}

/* Of two inline functions either will do, as on the host. Of two variables or overrides neither. */
static struct place meaning_of_weak(struct naming *naming, struct place weak) {
  struct load_graph *graph = naming->draft->graph;
  const bool is_state = rules_is_state(graph, weak);
  struct place found = {0};
  EACH_ENTRY (entry, &naming->definitions, key_of(weak)) {
    const bool must_agree =
        is_state ? reach_includes(naming->draft->reach, weak) : SYMBOL_IS(entry->place, STRONG);
    if (found.node && !must_agree) break;
    if (!count_as_one(graph, entry->place, weak, is_state)) continue;
    const struct place meaning = meaning_of(naming, entry->place);
    if (found.node && !are_one_place(found, meaning)) note_ambiguity(naming, found, meaning);
    found = meaning;
  }
  return found;
}

static void define_weak_symbols(struct naming *naming, struct place module) {
  const struct place twin = twin_of(naming, module);
  EACH_SYMBOL (each, module) {
    if (!SYMBOL_IS(each, WEAK) || meaning_of(naming, each).node) continue;
    const struct place there = meaning_in(naming, twin.node, key_of(each));
    define(naming, each, there.node ? there : meaning_of_weak(naming, each));
  }
}

/* A library that leaves a hook to its users is linked once, so they must all mean one function. */
static void resolve_for_clients(struct naming *naming, struct place import) {
  struct load_graph *graph = naming->draft->graph;
  EACH (module, naming->draft->reach->modules) {
    if (!node_reaches(module->node, import.node)) continue;
    const struct place found = rules_resolve(graph, import, module->node);
    if (found.node) give_meaning(naming, import.node, meaning_of(naming, found));
  }
}

static void resolve_live_imports(struct naming *naming) {
  const struct reach *reach = naming->draft->reach;
  EACH (use, reach->uses) {
    if (key_of(use->user) != key_of(use->used)) continue;
    give_meaning(naming, use->user.node, meaning_of(naming, use->used));
    if (SYMBOL_IS(use->user, IMPORT) && !node_reaches(use->user.node, use->used.node))
      resolve_for_clients(naming, use->user);
  }
  for (size_t i = 0; i < reach->variables.count; i++)
    give_meaning(naming, reach->variables.items[i].node,
                 meaning_of(naming, reach->copies.items[i]));
}

static uint64_t key_of_use(const struct naming *naming, struct place user, struct place used) {
  const struct place meaning = meaning_of(naming, user);
  return key_within(meaning.node, key_of(meaning) * 31 + key_of(used));
}

static bool is_linked_by_name(struct place symbol) {
  return SYMBOL_IS(symbol, VISIBLE) || SYMBOL_IS(symbol, IMPORT);
}

/* The linker keeps any one definition of a meaning, so each must use what the live ones use. */
static void align_definitions(struct naming *naming, place_array modules) {
  struct index live = {0};
  EACH (use, naming->draft->reach->uses)
    if (!SYMBOL_IS(use->user, IMPORT) && is_linked_by_name(use->used))
      index_add(&live, key_of_use(naming, use->user, use->used), meaning_of(naming, use->used));
  EACH (module, modules)
    EACH_SYMBOL (user, *module) {
      if (SYMBOL_IS(user, IMPORT)) continue;
      EACH_USED (used, user) {
        const struct index_entry *entry = index_first(&live, key_of_use(naming, user, used));
        if (entry) give_meaning(naming, user.node, entry->place);
      }
    }
  index_free(&live);
}

/* They never run, but the linker compares the sizes of variables. */
static void resolve_dead_imports(struct naming *naming, struct place module) {
  EACH_SYMBOL (each, module) {
    if (!SYMBOL_IS(each, IMPORT) || meaning_of(naming, each).node) continue;
    const struct place found = rules_resolve(naming->draft->graph, each, module.node);
    if (found.node) give_meaning(naming, module.node, meaning_of(naming, found));
  }
}

/* What a binary has in its own link, though the code is a dependency's. */
static void resolve_borrowed(struct naming *naming, struct node *node) {
  EACH_MODULE (own, node) {
    const struct place module = rules_fatbin(naming->draft->graph, own);
    if (module.node && module.node != node)
      EACH_SYMBOL (each, module)
        if (!SYMBOL_IS(each, IMPORT) && (SYMBOL_IS(each, KERNEL) || SYMBOL_IS(each, DATA)))
          give_meaning(naming, node, meaning_of(naming, each));
  }
  if (!node->pointers) return;
  EACH (vtable, node->pointers->vtables) give_meaning(naming, node, meaning_of(naming, *vtable));
  EACH (each, node->pointers->constants) give_meaning(naming, node, meaning_of(naming, *each));
}

static void count_constants(const struct naming *naming, struct place module) {
  struct bank *bank = &naming->draft->bank;
  bank_add(bank, key_within(module.node, place_module_key(module)),
           place_code(module)->constant_size);
  EACH_SYMBOL (each, module)
    if (SYMBOL_IS(each, WEAK))
      bank_add(bank, key_within(meaning_of(naming, each).node, key_of(each)), bank_weak_size(each));
}

static int compare_sizes(size_t one, size_t other) { return (one > other) - (one < other); }

/* In the order of opening, and a library before its users: the earlier gives the meaning. */
static int compare_modules(const void *left, const void *right) {
  const struct place *a = left, *b = right;
  int order = compare_sizes(a->node->root->ordinal, b->node->root->ordinal);
  if (!order) order = compare_sizes(a->node->closure_size, b->node->closure_size);
  if (!order) order = compare_sizes(a->node->ordinal, b->node->ordinal);
  return order ? order : compare_sizes(a->module, b->module);
}

static void name_all(struct naming *naming, node_array circle) {
  struct draft *draft = naming->draft;
  place_array modules = {0};
  EACH (module, draft->reach->modules) APPEND(modules, *module);
  if (modules.count) qsort(modules.items, modules.count, sizeof *modules.items, compare_modules);
  EACH (module, modules) define_own_symbols(naming, *module);
  EACH (module, modules) define_weak_symbols(naming, *module);
  resolve_live_imports(naming);
  align_definitions(naming, modules);
  EACH (node, circle) resolve_borrowed(naming, *node);
  EACH (node, draft->reach->scope.members) resolve_borrowed(naming, *node);
  EACH (module, modules) resolve_dead_imports(naming, *module);
  EACH (module, draft->modules) count_constants(naming, *module);
  if (!draft->problem.kind && bank_is_full(&draft->bank)) draft->problem.kind = FINDING_FULL_BANK;
  RELEASE(modules);
}

/* The members ask for their symbols with their own code, which in release 1.1.0 knows no alias. */
static bool can_have_aliases(const struct reach *reach) {
  EACH (module, reach->modules)
    if (node_is_opaque(module->node)) return false;
  EACH (member, reach->scope.members)
    if (!node_has_v2_flag(*member, RDCLINK_TABLE_MIRRORS)) return false;
  return true;
}

alias_array aliases_draft(struct draft *draft, node_array circle) {
  struct naming naming = {.draft = draft};
  if (!can_have_aliases(draft->reach)) return naming.aliases;
  draft_free(draft);
  *draft = (struct draft){.graph = draft->graph, .reach = draft->reach};
  name_all(&naming, circle);
  if (draft->problem.kind) RELEASE(naming.aliases);
  index_free(&naming.meanings);
  index_free(&naming.meant);
  index_free(&naming.definitions);
  index_free(&naming.kept);
  return naming.aliases;
}
