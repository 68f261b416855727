#include "plan/graph.h"

#include <string.h>

struct node *graph_add(struct load_graph *graph) {
  struct node *node = zeroed(1, sizeof *node);
  node->ordinal = graph->nodes.count;
  APPEND(graph->nodes, node);
  return node;
}

void graph_name(struct load_graph *graph, struct node *node, const char *name) {
  index_add(&graph->names, rdclink_key(name), (struct place){node, WHOLE, WHOLE});
}

struct node *graph_find(const struct load_graph *graph, const char *name) {
  const struct index_entry *entry = index_first(&graph->names, rdclink_key(name));
  return entry ? entry->place.node : NULL;
}

bool node_reaches(const struct node *user, const struct node *dependency) {
  const size_t word = dependency->ordinal / 64;
  return word < user->reach_words && (user->reach[word] >> dependency->ordinal % 64 & 1);
}

bool node_is_unplaced(const struct node *node) {
  return node->standing == STANDING_FREE || node->standing == STANDING_WAITING;
}

bool node_is_opaque(const struct node *node) {
  return !node->v2 || node->changed_library || (node->v2->flags & RDCLINK_TABLE_OPAQUE);
}

bool node_has_flag(const struct node *node, uint32_t flags) {
  return node->table && (node->table->flags & flags);
}

const struct rdclink_image *node_image(const struct node *node) {
  return node->table ? table_part(node->table, node->table->image) : NULL;
}

static bool take_reach(struct node *node) {
  uint64_t news = 0;
  EACH (need, node->needs)
    for (size_t i = 0; !node_has_flag(*need, RDCLINK_TABLE_SEPARATE) && i < (*need)->reach_words;
         i++) {
      news |= (*need)->reach[i] & ~node->reach[i];
      node->reach[i] |= (*need)->reach[i];
    }
  return news;
}

static void list_node(struct load_graph *graph, struct node *node) {
  const struct place whole = {node, WHOLE, WHOLE};
  if (node_is_unplaced(node)) APPEND(graph->unplaced, node);
  if (node->unreadable || (node->table && node_is_opaque(node))) APPEND(graph->opaque, node);
  if (!node->table) return;
  if (node_image(node) && (node->is_program || node_has_flag(node, RDCLINK_TABLE_GROUP)))
    APPEND(graph->open_holders, node);
  index_add(&graph->identities, node->table->code_hash.low, whole);
  if (node->table->name)
    index_add(&graph->identities, rdclink_key(table_part(node->table, node->table->name)), whole);
  if (!node->v2) return;
  if (node->v2->identity.code.low != node->table->code_hash.low)
    index_add(&graph->identities, node->v2->identity.code.low, whole);
}

/* The loader lists an object after the first that needs it, so sweeping back mostly takes one pass.
 */
void graph_complete(struct load_graph *graph) {
  struct node **nodes = graph->nodes.items;
  const size_t count = graph->nodes.count;
  for (size_t i = graph->completed; i < count; i++) {
    struct node *node = nodes[i];
    node->reach_words = count / 64 + 1;
    node->reach = zeroed(node->reach_words, sizeof *node->reach);
    node->reach[i / 64] = 1ULL << i % 64;
    if (!node->root) node->root = node;
    EACH (need, node->needs)
      if (!(*need)->root) (*need)->root = node->root;
    list_node(graph, node);
  }
  for (bool grew = true; grew;) {
    grew = false;
    for (size_t i = count; i-- > graph->completed;) grew |= take_reach(nodes[i]);
  }
  graph->completed = count;
}

void graph_place(struct load_graph *graph, struct node *node, struct planned_link *link) {
  graph->placed += node->standing != STANDING_PLACED;
  node->standing = STANDING_PLACED;
  node->link = link;
  APPEND(link->members, node);
}

void planned_link_free(struct planned_link *link) {
  RELEASE(link->members);
  RELEASE(link->modules);
  RELEASE(link->bindings);
  RELEASE(link->replaced);
  index_free(&link->symbols);
  free(link);
}

void graph_free(struct load_graph *graph) {
  EACH (each, graph->nodes) {
    struct node *node = *each;
    if (node->link && !--node->link->members.count) planned_link_free(node->link);
    RELEASE(node->needs);
    free(node->reach);
    free(node->marks);
    free(node);
  }
  RELEASE(graph->nodes);
  RELEASE(graph->changed);
  RELEASE(graph->unplaced);
  RELEASE(graph->opaque);
  RELEASE(graph->open_holders);
  index_free(&graph->names);
  index_free(&graph->identities);
  index_free(&graph->symbols);
  *graph = (struct load_graph){0};
}

const struct rdclink_module *place_module(struct place place) {
  const struct rdclink_table *table = place.node->table;
  return (const struct rdclink_module *)table_part(table, table->modules.first) + place.module;
}

const struct rdclink_code *place_code(struct place place) {
  static const struct rdclink_code unknown;
  if (node_is_opaque(place.node)) return &unknown;
  return (const struct rdclink_code *)table_part(place.node->table, place.node->v2->code) +
         place.module;
}

const struct rdclink_symbol *place_symbol(struct place place) {
  return (const struct rdclink_symbol *)table_part(place.node->table,
                                                   place.node->v2->symbols.first) +
         place.symbol;
}

const char *place_name(struct place place) {
  const rdclink_position name = place.symbol == WHOLE ? 0 : place_symbol(place)->name;
  return table_part(place.node->table, name ? name : place_module(place)->id);
}

bool place_has_fatbin(struct place place) {
  return place_module(place)->wrapper || place_module(place)->copy;
}

uint64_t place_module_key(struct place place) { return place_module(place)->hash.low; }
