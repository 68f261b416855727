/* Two questions have no answer in CUDA, which knows one link only. Device code here follows the
 * host's loader on both:
 *
 *   Which definition does a symbol mean? The nearest that the loader would let the binary see.
 *   Which copies of a variable are one?  Those of binaries that see each other.
 *
 * Say liba.so and libb.so both include `inline __device__ int calls;`. In a program that links
 * both, it is one variable, as in a static build. In two plugins that are opened apart it is two.
 * docs/how-it-works.md lists the rules, and this is the only place that applies them. */
#include "plan/rules.h"

#include <string.h>

#include "plan/coverage.h"

static void index_module(struct index *index, struct place module) {
  if (MODULE_IS(module, DEVRT)) {
    if (place_has_fatbin(module)) index_add(index, KEY_DEVICE_RUNTIME, module);
    return;
  }
  index_add(index, place_module_key(module), module);
  if (!place_has_fatbin(module)) return;
  if (CODE_IS(module, TAKES_ADDRESSES)) index_add(index, KEY_TAKES_ADDRESSES, module);
  EACH_SYMBOL (each, module) {
    const struct rdclink_symbol *symbol = place_symbol(each);
    if (symbol->flags & RDCLINK_SYMBOL_STRONG) index_add(index, symbol->key, each);
    if (symbol->flags & RDCLINK_SYMBOL_WEAK) index_add(index, KEY_OF_WEAK(symbol->key), each);
    if (SYMBOL_IS(each, WEAK) && SYMBOL_IS(each, STATE))
      index_add(index, KEY_OF_WEAK_STATE(symbol->key), each);
    if (symbol->flags & RDCLINK_SYMBOL_HOOK) index_add(index, KEY_OF_HOOK(symbol->key), each);
  }
}

void rules_prepare(struct load_graph *graph) {
  for (; graph->indexed < graph->nodes.count; graph->indexed++) {
    struct node *node = graph->nodes.items[graph->indexed];
    if (node->table)
      EACH_MODULE (module, node) index_module(&graph->symbols, module);
  }
}

/* A module that only reads an inline function's static cannot tell it from a constant table. */
bool rules_is_state(const struct load_graph *graph, struct place symbol) {
  if (SYMBOL_IS(symbol, STATE)) return true;
  if (!SYMBOL_IS(symbol, WEAK) || !SYMBOL_IS(symbol, DATA) || !place_symbol(symbol)->name)
    return false;
  return index_first(&graph->symbols, KEY_OF_WEAK_STATE(place_symbol(symbol)->key));
}

/* A library can become global at any time, and never goes back. */
static bool is_global(const struct load_graph *graph, struct node *node) {
  if (!node->is_global && graph->has_become_global)
    node->is_global = graph->has_become_global(node);
  return node->is_global;
}

/* Two that got their links apart have two copies for good. */
static bool was_global_for(const struct load_graph *graph, struct node *earlier,
                           const struct node *later) {
  const bool were_placed = earlier->placed_at && later->placed_at;
  if (were_placed && earlier->placed_at < earlier->global_since &&
      later->placed_at < earlier->global_since)
    return false;
  return is_global(graph, earlier);
}

static bool is_plugin(const struct node *node) {
  return node->v2 ? node->v2->flags & RDCLINK_TABLE_PLUGIN : node_image(node) && !node->is_program;
}

static bool is_separate(const struct node *node) {
  return node_has_flag(node, RDCLINK_TABLE_SEPARATE);
}

static bool were_loaded_together(const struct node *one, const struct node *other) {
  return node_reaches(one->root, other) || node_reaches(other->root, one);
}

/* Whether or not its image can be used. */
static bool are_in_one_group(const struct load_graph *graph, const struct node *one,
                             const struct node *other) {
  EACH (holder, graph->lasting_holders)
    if (!(*holder)->is_program && coverage_is_meant_for(graph, *holder, one) &&
        coverage_is_meant_for(graph, *holder, other))
      return true;
  return false;
}

bool rules_are_one_build(struct load_graph *graph, struct node *one, struct node *other) {
  if (one == other) return true;
  /* Two device links in one file were kept apart on purpose. */
  if (one->object == other->object || is_separate(one) || is_separate(other)) return false;
  if (node_reaches(one, other) || node_reaches(other, one) || are_in_one_group(graph, one, other))
    return true;
  if (is_plugin(one) || is_plugin(other)) return false;
  if (were_loaded_together(one, other)) return true;
  return one->ordinal < other->ordinal ? was_global_for(graph, one, other)
                                       : was_global_for(graph, other, one);
}

bool rules_offer(struct load_graph *graph, struct node *definer, const struct node *user) {
  return !is_separate(definer) &&
         (were_loaded_together(definer, user) || is_global(graph, definer));
}

/* NULL if it is not known. */
static const void *host_address(struct place place) {
  if (place.symbol == WHOLE || !place.node->hosts || !SYMBOL_IS(place, STATE)) return NULL;
  return place_symbol(place)->detail ? place.node->hosts[place_symbol(place)->detail - 1] : NULL;
}

static bool has_only_weak_variables(struct place module) {
  EACH_SYMBOL (each, module)
    if (SYMBOL_IS(each, STATE) && !SYMBOL_IS(each, WEAK)) return false;
  return !node_is_opaque(module.node);
}

/* Two files can have the same device code, byte for byte. A static library may be rebuilt with
 * other ids. */
static bool have_one_source(struct place one, struct place other) {
  if (place_module_key(one) != place_module_key(other)) return false;
  if (MODULE_IS(one, ARCHIVED) && MODULE_IS(other, ARCHIVED)) return true;
  return !strcmp(place_name(place_of_module(one)), place_name(place_of_module(other)));
}

/* Two sources each define the variable, so a static build would fail or have two. */
static bool are_rivals(struct place one, struct place other) {
  if (have_one_source(one, other)) return false;
  if (one.symbol == WHOLE) return !has_only_weak_variables(one);
  return SYMBOL_IS(one, STRONG) && SYMBOL_IS(other, STRONG);
}

bool rules_are_one_copy(struct load_graph *graph, struct place one, struct place other) {
  const bool can_be_two = node_has_v2_flag(one.node, RDCLINK_TABLE_NAMESAKES) &&
                          node_has_v2_flag(other.node, RDCLINK_TABLE_NAMESAKES);
  if (MODULE_IS(one, ADOPTED) && MODULE_IS(other, ADOPTED)) return true;
  if (can_be_two && are_rivals(one, other)) return false;
  if (host_address(one) && host_address(one) == host_address(other)) return true;
  return !are_rivals(one, other) && rules_are_one_build(graph, one.node, other.node);
}

static bool have_one_link(struct place one, struct place other) {
  return one.node->link && one.node->link == other.node->link;
}

bool rules_may_merge_variables(struct load_graph *graph, struct place one, struct place other) {
  return have_one_link(one, other) || rules_are_one_copy(graph, one, other);
}

bool rules_may_merge_code(struct load_graph *graph, struct place one, struct place other) {
  return have_one_link(one, other) || rules_are_one_build(graph, one.node, other.node);
}

enum nearness { OWN, DEPENDENCY, CLIENT, CLIENTS_DEPENDENCY, OFFERED, UNSEEN };

static enum nearness nearness_of(struct load_graph *graph, struct node *definer,
                                 const struct node *user, const struct node *client) {
  if (definer == user) return OWN;
  if (node_reaches(user, definer)) return DEPENDENCY;
  if (definer == client) return CLIENT;
  if (node_reaches(client, definer)) return CLIENTS_DEPENDENCY;
  return rules_offer(graph, definer, user) ? OFFERED : UNSEEN;
}

struct place rules_resolve(struct load_graph *graph, struct place import,
                           const struct node *client) {
  const uint64_t keys[] = {place_symbol(import)->key, KEY_OF_WEAK(place_symbol(import)->key)};
  struct place best = {0};
  enum nearness least = UNSEEN;
  for (size_t i = 0; i < 2; i++)
    EACH_ENTRY (entry, &graph->symbols, keys[i]) {
      if (least == OWN) return best;
      const enum nearness nearness = nearness_of(graph, entry->place.node, import.node, client);
      if (nearness >= least) continue;
      least = nearness;
      best = entry->place;
    }
  return best;
}

struct place rules_override(struct load_graph *graph, struct place weak) {
  EACH_ENTRY (entry, &graph->symbols, place_symbol(weak)->key)
    if (rules_are_one_build(graph, entry->place.node, weak.node)) return entry->place;
  return (struct place){0};
}

static struct place placed_under(struct load_graph *graph, uint64_t key, struct place copy) {
  EACH_ENTRY (entry, &graph->symbols, key) {
    const struct place other = entry->place;
    if (!other.node->link || other.node->cudart != copy.node->cudart) continue;
    if (other.symbol != WHOLE && !place_symbol(other)->name) continue;
    if (!place_has_fatbin(other) || (other.symbol == WHOLE) != (copy.symbol == WHOLE)) continue;
    if (rules_are_one_copy(graph, other, copy)) return other;
  }
  return (struct place){0};
}

struct place rules_original(struct load_graph *graph, struct place copy) {
  if (copy.symbol == WHOLE) return placed_under(graph, place_module_key(copy), copy);
  const uint64_t key = place_symbol(copy)->key;
  const struct place strong = placed_under(graph, key, copy);
  return strong.node ? strong : placed_under(graph, KEY_OF_WEAK(key), copy);
}

struct place rules_fatbin(const struct load_graph *graph, struct place module) {
  if (place_has_fatbin(module)) return module;
  EACH_ENTRY (entry, &graph->symbols, place_module_key(module))
    if (entry->place.symbol == WHOLE && place_has_fatbin(entry->place) &&
        node_reaches(module.node, entry->place.node))
      return entry->place;
  return (struct place){0};
}

struct place rules_device_runtime(const struct load_graph *graph, const struct node *node) {
  struct place found = {0};
  EACH_ENTRY (entry, &graph->symbols, KEY_DEVICE_RUNTIME) {
    if (entry->place.node == node) return entry->place;
    if (!found.node || (!node_reaches(node, found.node) && node_reaches(node, entry->place.node)))
      found = entry->place;
  }
  return found;
}
