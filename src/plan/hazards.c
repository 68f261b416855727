/* A plan can follow every rule and still not do what the user meant. Two plugins may each link
 * libnvshmem_device.a, and so rightly get two copies of its state, while only one calls
 * nvshmem_init. The other then reads zeros. This file finds two such cases, to tell the user. */
#include "plan/hazards.h"

#include "plan/rules.h"

/* Whether another plugin already supplies the library's hook, with other code or variables. */
static bool is_rival_hook(struct place rival, struct place definition, const struct node *library) {
  if (!rival.node || rival.node == definition.node) return false;
  if (rival.node->root->is_program || node_reaches(library, rival.node)) return false;
  return place_module_key(rival) != place_module_key(definition) || MODULE_IS(definition, STATEFUL);
}

/* A library's kernel is registered once, so it cannot call the hook of whichever plugin asks. */
static void find_contested_hook(struct load_graph *graph, struct place definition,
                                finding_array *findings) {
  const uint64_t key = place_symbol(definition)->key;
  const struct index_entry *first = index_first(&graph->symbols, key);
  if (!first || !first->next) return;
  EACH_ENTRY (hook, &graph->symbols, KEY_OF_HOOK(key)) {
    struct node *library = hook->place.node;
    if (library == definition.node || !node_reaches(definition.node, library)) continue;
    const struct place rival = rules_resolve(graph, hook->place, library);
    if (!is_rival_hook(rival, definition, library)) continue;
    APPEND(*findings, (struct finding){FINDING_AMBIGUOUS, library, hook->place, rival,
                                       definition.node->name, true});
    return;
  }
}

/* Private copies stay private, but one that nothing can set was surely meant to be the other. */
static bool find_unset_copy(struct load_graph *graph, struct place copy, finding_array *findings) {
  struct place rival = {0};
  EACH_ENTRY (entry, &graph->symbols, place_symbol(copy)->key) {
    const struct place other = entry->place;
    if (other.symbol == WHOLE || !other.node->link) continue;
    if (place_module_key(other) != place_module_key(copy)) continue;
    if (SYMBOL_IS(other, UNSET) == SYMBOL_IS(copy, UNSET)) continue;
    if (rules_are_one_copy(graph, other, copy)) return false;
    if (other.node->ordinal < copy.node->ordinal) rival = other;
  }
  if (!rival.node) return false;
  const struct place blank = SYMBOL_IS(copy, UNSET) ? copy : rival;
  const struct place set = SYMBOL_IS(copy, UNSET) ? rival : copy;
  APPEND(*findings, (struct finding){FINDING_UNSET, blank.node, blank, set, NULL, false});
  return true;
}

static void find_unset_copies(struct load_graph *graph, struct node *newcomer,
                              finding_array *findings) {
  place_array constants = {0};
  EACH_MODULE (module, newcomer)
    if (MODULE_IS(module, ARCHIVED))
      EACH_SYMBOL (each, module) {
        graph->has_unset |= SYMBOL_IS(each, UNSET);
        if (SYMBOL_IS(each, STRONG) && SYMBOL_IS(each, CONSTANT)) APPEND(constants, each);
      }
  if (graph->has_unset) rules_prepare(graph);
  EACH (constant, constants)
    if (!graph->has_unset || find_unset_copy(graph, *constant, findings)) break;
  RELEASE(constants);
}

void hazards_find(struct load_graph *graph, struct node *newcomer, finding_array *findings) {
  /* Where images served without a symbol being read, their linker has seen to the hooks. */
  if (graph->indexed == graph->nodes.count)
    EACH_MODULE (module, newcomer)
      EACH_SYMBOL (each, module)
        if (SYMBOL_IS(each, STRONG)) find_contested_hook(graph, each, findings);
  find_unset_copies(graph, newcomer, findings);
}
