/* A binary's partners are those that it has a reason to share a link with. libleft.so has one with
 * libcounter.so if it calls next_count(), if both hold one inline variable, or if one takes the
 * address of a function and the other calls through a pointer. That it links against libcounter.so
 * is no reason. This reads only the binary's own symbols, so it is cheap however much is loaded. */
#include "plan/partners.h"

#include "plan/rules.h"

static void add_partner(node_array *nodes, struct node *node) {
  if (node && (!nodes->count || nodes->items[nodes->count - 1] != node)) APPEND(*nodes, node);
}

static void add_for_symbol(struct load_graph *graph, struct place symbol,
                           struct partners *partners) {
  if (SYMBOL_IS(symbol, IMPORT)) {
    struct node *definer = rules_resolve(graph, symbol, symbol.node).node;
    partners->lacks_symbol |= !definer && !SYMBOL_IS(symbol, RESERVED);
    add_partner(&partners->by_symbol, definer);
  }
  if (SYMBOL_IS(symbol, WEAK))
    add_partner(&partners->by_symbol, rules_override(graph, symbol).node);
  if (SYMBOL_IS(symbol, STATE) && SYMBOL_IS(symbol, VISIBLE))
    add_partner(&partners->by_symbol, rules_original(graph, symbol).node);
}

static void add_for_pointers(struct load_graph *graph, struct node *node, uint64_t key,
                             struct partners *partners) {
  EACH_ENTRY (entry, &graph->symbols, key)
    if (entry->place.node->link && rules_are_one_build(graph, node, entry->place.node))
      add_partner(&partners->by_pointer, entry->place.node);
}

struct partners partners_of(struct load_graph *graph, struct node *node) {
  struct partners partners = {0};
  rules_prepare(graph);
  EACH_MODULE (module, node) {
    if (MODULE_IS(module, DEVRT)) continue;
    add_partner(&partners.by_symbol, rules_fatbin(graph, module).node);
    if (MODULE_IS(module, STATEFUL))
      add_partner(&partners.by_symbol, rules_original(graph, module).node);
    EACH_SYMBOL (each, module) add_for_symbol(graph, each, &partners);
  }
  const uint32_t flags = node_code_flags(node);
  if (flags & RDCLINK_CODE_TAKES_ADDRESSES)
    add_for_pointers(graph, node, KEY_CALLS_INDIRECTLY, &partners);
  if (flags & RDCLINK_CODE_CALLS_INDIRECTLY)
    add_for_pointers(graph, node, KEY_TAKES_ADDRESSES, &partners);
  return partners;
}

void partners_free(struct partners *partners) {
  RELEASE(partners->by_symbol);
  RELEASE(partners->by_pointer);
}
