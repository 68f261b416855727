/* A library's image is the one that nvcc would make, so it lacks the kernels that the library's own
 * host code never launches. But libsteps.so may define `__global__ void step()` for its users:
 *
 *   step<<<1, 1>>>();   // in a plugin, which then has `step` among its undefined host symbols
 *
 * If that shows before the library has a link, the library does without its image. Afterwards the
 * plugin gets a supplement: a late link of just what it misses, bound to the image's variables. */
#include "plan/dropped.h"

#include "plan/bind.h"
#include "plan/rules.h"

static bool may_name_dropped(const struct load_graph *graph, const struct node *user) {
  EACH (library, graph->pruned)
    if (*library != user && (user->table || node_reaches(user, *library))) return true;
  return false;
}

static struct place definition_in(struct load_graph *graph, const struct node *node, uint64_t key) {
  const uint64_t keys[] = {key, KEY_OF_WEAK(key)};
  rules_prepare(graph);
  for (size_t i = 0; i < 2; i++)
    EACH_ENTRY (entry, &graph->symbols, keys[i])
      if (entry->place.node == node) return entry->place;
  return (struct place){0};
}

place_array dropped_named_by(struct load_graph *graph, struct node *user) {
  place_array symbols = {0};
  if (!graph->host_imports || !may_name_dropped(graph, user)) return symbols;
  key_array keys = graph->host_imports(user);
  EACH (key, keys)
    EACH_ENTRY (entry, &graph->dropped, *key) {
      struct node *library = entry->place.node;
      if (!node_reaches(user, library) && !rules_offer(graph, library, user)) continue;
      const struct place symbol = definition_in(graph, library, *key);
      if (symbol.node && library != user) APPEND(symbols, symbol);
    }
  RELEASE(keys);
  return symbols;
}

void dropped_note_users(struct load_graph *graph) {
  bool has_choice = false;
  EACH (library, graph->pruned) has_choice |= node_is_unplaced(*library);
  for (size_t i = graph->asked_for_imports; has_choice && i < graph->nodes.count; i++) {
    place_array symbols = dropped_named_by(graph, graph->nodes.items[i]);
    EACH (symbol, symbols) symbol->node->misses_dropped = true;
    RELEASE(symbols);
  }
  graph->asked_for_imports = graph->nodes.count;
}

void dropped_supply(struct load_graph *graph, struct node *user, finding_array *findings) {
  place_array symbols = dropped_named_by(graph, user);
  KEEP(symbol, symbols, symbol->node->link && symbol->node->link->holder == symbol->node);
  struct planned_link *link = NULL;
  if (symbols.count) {
    struct reach reach = reach_of_symbols((struct scope){graph, .is_closed = true}, symbols);
    const bool can_route = user->can_bind && user->cudart == symbols.items[0].node->cudart;
    if (can_route && !reach.problem.kind) link = bind_without_members(&reach, user);
    if (!link)
      APPEND(*findings,
             (struct finding){FINDING_DROPPED, user, symbols.items[0], {0}, NULL, false});
    reach_free(&reach);
  }
  if (link)
    APPEND(graph->supplements, (struct supplement){user, link, symbols});
  else
    RELEASE(symbols);
}
