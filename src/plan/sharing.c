/* Device code follows the host's loader. A symbol means the nearest definition that the loader
 * would let the binary see. Copies of an inline variable or of an archive's member are one variable
 * among binaries that see each other, and wherever the loader gave them one host address. */
#include "plan/sharing.h"

#include "plan/images.h"

/* Headers give a weak symbol hundreds of definitions, which a search for a strong one skips. */
static uint64_t weak_key(uint64_t key) { return ~key; }

static uint64_t hook_key(uint64_t key) { return key + 1; }

static void index_module(struct load_graph *graph, struct place module) {
  struct index *index = &graph->symbols;
  if (place_module(module)->flags & RDCLINK_MODULE_DEVRT) {
    if (place_has_fatbin(module)) index_add(index, KEY_DEVICE_RUNTIME, module);
    return;
  }
  index_add(index, place_module_key(module), module);
  if (!place_has_fatbin(module)) return;
  const uint32_t flags = place_code(module)->flags;
  if (flags & RDCLINK_CODE_TAKES_ADDRESSES) index_add(index, KEY_TAKES_ADDRESSES, module);
  if (flags & RDCLINK_CODE_CALLS_INDIRECTLY) index_add(index, KEY_CALLS_INDIRECTLY, module);
  EACH_SYMBOL (each, module) {
    const struct rdclink_symbol *symbol = place_symbol(each);
    if (symbol->flags & RDCLINK_SYMBOL_STRONG) index_add(index, symbol->key, each);
    if (symbol->flags & RDCLINK_SYMBOL_WEAK) index_add(index, weak_key(symbol->key), each);
    if (symbol->flags & RDCLINK_SYMBOL_HOOK) index_add(index, hook_key(symbol->key), each);
  }
}

void sharing_prepare(struct load_graph *graph) {
  for (; graph->indexed < graph->nodes.count; graph->indexed++) {
    struct node *node = graph->nodes.items[graph->indexed];
    if (!node->table) continue;
    node->marks =
        zeroed((size_t)node->table->modules.count + (node->v2 ? node->v2->symbols.count : 0),
               sizeof *node->marks);
    EACH_MODULE (module, node) index_module(graph, module);
  }
}

/* A library can become global at any time, and never goes back. */
static bool is_global(struct load_graph *graph, struct node *node) {
  if (!node->is_global && node->local_mark != graph->round)
    node->is_global = graph->has_become_global(node);
  node->local_mark = graph->round;
  return node->is_global;
}

static bool is_plugin(const struct node *node) {
  return node->v2 ? node->v2->flags & RDCLINK_TABLE_PLUGIN : node_image(node) && !node->is_program;
}

static bool were_loaded_together(const struct node *one, const struct node *other) {
  return node_reaches(one->root, other) || node_reaches(other->root, one);
}

/* Whether or not its image can be used. */
static bool are_in_one_group(const struct load_graph *graph, const struct node *one,
                             const struct node *other) {
  EACH (holder, graph->open_holders)
    if (!(*holder)->is_program && image_unites(graph, *holder, one, other)) return true;
  return false;
}

bool sharing_joins(struct load_graph *graph, struct node *one, struct node *other) {
  if (one == other) return true;
  /* Two device links in one file were kept apart on purpose. */
  if (one->object == other->object || node_has_flag(one, RDCLINK_TABLE_SEPARATE) ||
      node_has_flag(other, RDCLINK_TABLE_SEPARATE))
    return false;
  if (node_reaches(one, other) || node_reaches(other, one) || are_in_one_group(graph, one, other))
    return true;
  if (is_plugin(one) || is_plugin(other)) return false;
  return were_loaded_together(one, other) ||
         is_global(graph, one->ordinal < other->ordinal ? one : other);
}

bool sharing_offers(struct load_graph *graph, struct node *definer, const struct node *user) {
  return !node_has_flag(definer, RDCLINK_TABLE_SEPARATE) &&
         (were_loaded_together(definer, user) || is_global(graph, definer));
}

static const void *host_address(struct place place) {
  const struct rdclink_symbol *symbol = place_symbol(place);
  const bool known = place.node->hosts && (symbol->flags & RDCLINK_SYMBOL_STATE) && symbol->detail;
  return known ? place.node->hosts[symbol->detail - 1] : NULL;
}

bool sharing_unites(struct load_graph *graph, struct place one, struct place other) {
  if (one.symbol != WHOLE && host_address(one) && host_address(one) == host_address(other))
    return true;
  if (place_module(one)->flags & place_module(other)->flags & RDCLINK_MODULE_ADOPTED) return true;
  const bool rivals =
      one.symbol != WHOLE && place_module_key(one) != place_module_key(other) &&
      (place_symbol(one)->flags & place_symbol(other)->flags & RDCLINK_SYMBOL_STRONG);
  return !rivals && sharing_joins(graph, one.node, other.node);
}

enum nearness { OWN, DEPENDENCY, CLIENT, CLIENTS_DEPENDENCY, OFFERED, UNSEEN };

static enum nearness nearness_of(struct load_graph *graph, struct node *definer,
                                 const struct node *user, const struct node *client) {
  if (definer == user) return OWN;
  if (node_reaches(user, definer)) return DEPENDENCY;
  if (definer == client) return CLIENT;
  if (node_reaches(client, definer)) return CLIENTS_DEPENDENCY;
  return sharing_offers(graph, definer, user) ? OFFERED : UNSEEN;
}

struct place sharing_resolve(struct load_graph *graph, struct place import,
                             const struct node *client) {
  const uint64_t keys[] = {place_symbol(import)->key, weak_key(place_symbol(import)->key)};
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

struct place sharing_override(struct load_graph *graph, struct place weak) {
  EACH_ENTRY (entry, &graph->symbols, place_symbol(weak)->key)
    if (sharing_joins(graph, entry->place.node, weak.node)) return entry->place;
  return (struct place){0};
}

static struct place placed_under(struct load_graph *graph, uint64_t key, struct place copy) {
  EACH_ENTRY (entry, &graph->symbols, key) {
    const struct node *node = entry->place.node;
    if (node->link && place_has_fatbin(entry->place) && node->cudart == copy.node->cudart &&
        (entry->place.symbol == WHOLE) == (copy.symbol == WHOLE) &&
        sharing_unites(graph, entry->place, copy))
      return entry->place;
  }
  return (struct place){0};
}

struct place sharing_original(struct load_graph *graph, struct place copy) {
  if (copy.symbol == WHOLE) return placed_under(graph, place_module_key(copy), copy);
  const uint64_t key = place_symbol(copy)->key;
  const struct place strong = placed_under(graph, key, copy);
  return strong.node ? strong : placed_under(graph, weak_key(key), copy);
}

/* A library's kernel is registered once, so it cannot call the hook of whichever plugin asks. */
struct place sharing_contested_hook(struct load_graph *graph, struct place definition,
                                    struct place *rival) {
  const struct rdclink_symbol *symbol = place_symbol(definition);
  const struct index_entry *first =
      symbol->flags & RDCLINK_SYMBOL_STRONG ? index_first(&graph->symbols, symbol->key) : NULL;
  if (!first || !first->next) return (struct place){0};
  EACH_ENTRY (entry, &graph->symbols, hook_key(symbol->key)) {
    const struct node *library = entry->place.node;
    if (library == definition.node || !node_reaches(definition.node, library)) continue;
    *rival = sharing_resolve(graph, entry->place, library);
    if (rival->node && rival->node != definition.node && !rival->node->root->is_program &&
        !node_reaches(library, rival->node) &&
        (place_module_key(*rival) != place_module_key(definition) ||
         (place_module(definition)->flags & RDCLINK_MODULE_STATEFUL)))
      return entry->place;
  }
  return (struct place){0};
}

struct place sharing_fatbin(const struct load_graph *graph, struct place module) {
  if (place_has_fatbin(module)) return module;
  EACH_ENTRY (entry, &graph->symbols, place_module_key(module))
    if (entry->place.symbol == WHOLE && place_has_fatbin(entry->place) &&
        node_reaches(module.node, entry->place.node))
      return entry->place;
  return (struct place){0};
}

struct place sharing_device_runtime(const struct load_graph *graph, const struct node *node) {
  struct place found = {0};
  EACH_ENTRY (entry, &graph->symbols, KEY_DEVICE_RUNTIME) {
    if (entry->place.node == node) return entry->place;
    if (!found.node || (!node_reaches(node, found.node) && node_reaches(node, entry->place.node)))
      found = entry->place;
  }
  return found;
}
