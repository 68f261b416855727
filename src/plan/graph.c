/* The planner's picture of a process. The registration code draws it from memory, and `check` and
 * the link draw it from files, so all three get the same answers.
 *
 * After dlopen("libleft.so"), which needs libcounter.so, it has a node for each loaded object and
 * an edge from left to counter. A plan then adds a link, with both nodes as its members. The graph
 * only grows, so opening the 300th library costs what that library brings, not what all do. */
#include "plan/graph.h"
#include "plan/table.h"

#include <string.h>

const char *name_of_file(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

struct node *graph_add(struct load_graph *graph) {
  struct node *node = zeroed(1, sizeof *node);
  node->ordinal = graph->nodes.count;
  APPEND(graph->nodes, node);
  return node;
}

void graph_name(struct load_graph *graph, struct node *node, const char *name) {
  index_add(&graph->names, rdclink_key(name), place_of_node(node));
}

struct node *graph_find(const struct load_graph *graph, const char *name) {
  const struct index_entry *entry = index_first(&graph->names, rdclink_key(name));
  return entry ? entry->place.node : NULL;
}

bool nodes_include(node_array nodes, const struct node *node) {
  EACH (each, nodes)
    if (*each == node) return true;
  return false;
}

void links_add_once(link_array *links, struct planned_link *link) {
  EACH (each, *links)
    if (*each == link) return;
  APPEND(*links, link);
}

bool node_reaches(const struct node *user, const struct node *dependency) {
  const size_t word = dependency->ordinal / 64;
  return word < user->closure_words && (user->closure[word] >> dependency->ordinal % 64 & 1);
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

bool node_has_v2_flag(const struct node *node, uint32_t flags) {
  return node->v2 && (node->v2->flags & flags);
}

uint32_t node_code_flags(struct node *node) {
  uint32_t flags = 0;
  EACH_MODULE (module, node) flags |= place_code(module)->flags;
  return flags;
}

bool node_may_yield(const struct load_graph *graph, const struct node *node) {
  EACH (holder, graph->pointer_holders)
    if ((*holder)->calls_indirectly && node_reaches(node, *holder)) return true;
  return false;
}

bool node_borrows(struct node *node) {
  if (node->adoptions)
    EACH_MODULE (module, node)
      if (place_is_borrowed(module)) return true;
  return node_has_v2_flag(node, RDCLINK_TABLE_BORROWS);
}

const struct rdclink_image *node_image(const struct node *node) {
  return node->table ? table_part(node->table, node->table->image) : NULL;
}

bool node_image_stands_alone(const struct node *node) {
  const struct rdclink_image *image = node_image(node);
  return image && !image->libraries.count && !node_has_flag(node, RDCLINK_TABLE_FOREIGN);
}

/* Returns whether it now reaches more. Device code never depends on a separate library. */
static bool inherit_closure(struct node *node) {
  uint64_t news = 0;
  EACH (need, node->needs)
    for (size_t i = 0; !node_has_flag(*need, RDCLINK_TABLE_SEPARATE) && i < (*need)->closure_words;
         i++) {
      news |= (*need)->closure[i] & ~node->closure[i];
      node->closure[i] |= (*need)->closure[i];
    }
  return news;
}

static void list_dropped(struct load_graph *graph, struct node *node) {
  const struct rdclink_image *image = node_image(node);
  if (!image || !image->dropped.count || !node_image_stands_alone(node)) return;
  APPEND(graph->pruned, node);
  const rdclink_position *names = table_part(node->table, image->dropped.first);
  for (uint32_t i = 0; i < image->dropped.count; i++)
    index_add(&graph->dropped, rdclink_key(table_part(node->table, names[i])), place_of_node(node));
}

static void list_node(struct load_graph *graph, struct node *node) {
  const struct place whole = place_of_node(node);
  if (node_is_unplaced(node)) APPEND(graph->unplaced, node);
  if (node->unreadable || (node->table && node_is_opaque(node))) APPEND(graph->opaque, node);
  if (!node->table) return;
  list_dropped(graph, node);
  const uint32_t flags = node_code_flags(node);
  node->calls_indirectly = flags & RDCLINK_CODE_CALLS_INDIRECTLY;
  if (node->calls_indirectly || (flags & RDCLINK_CODE_TAKES_ADDRESSES) || node_is_opaque(node))
    APPEND(graph->pointer_holders, node);
  if (node_image(node) && (node->is_program || node_has_flag(node, RDCLINK_TABLE_GROUP)))
    APPEND(graph->lasting_holders, node);
  index_add(&graph->identities, table_identity(node->table, node->v2).code.low, whole);
  if (node->table->name)
    index_add(&graph->identities, rdclink_key(table_part(node->table, node->table->name)), whole);
}

/* The loader lists an object after the first that needs it, so sweeping back mostly takes one pass.
 */
void graph_complete(struct load_graph *graph) {
  struct node **nodes = graph->nodes.items;
  const size_t count = graph->nodes.count;
  for (size_t i = graph->completed; i < count; i++) {
    struct node *node = nodes[i];
    node->closure_words = count / 64 + 1;
    node->closure = zeroed(node->closure_words, sizeof *node->closure);
    node->closure[i / 64] = 1ULL << i % 64;
    if (!node->root) node->root = node;
    EACH (need, node->needs)
      if (!(*need)->root) (*need)->root = node->root;
    list_node(graph, node);
  }
  for (bool grew = true; grew;) {
    grew = false;
    for (size_t i = count; i-- > graph->completed;) grew |= inherit_closure(nodes[i]);
  }
  for (; graph->completed < count; graph->completed++) {
    struct node *node = nodes[graph->completed];
    for (size_t i = 0; node->table && i < node->closure_words; i++)
      for (uint64_t bits = node->closure[i]; bits; bits &= bits - 1) node->closure_size++;
  }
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
  RELEASE(link->readers);
  RELEASE(link->aliases);
  RELEASE(link->replaced);
  index_free(&link->symbols);
  index_free(&link->bank.counted);
  free(link);
}

void succession_free(struct succession *succession) {
  if (succession->link && !succession->has_members) planned_link_free(succession->link);
  RELEASE(succession->circle);
  RELEASE(succession->newcomers);
  RELEASE(succession->kernels);
  RELEASE(succession->due);
  RELEASE(succession->vtables);
  RELEASE(succession->claims);
}

static void pointer_use_free(struct pointer_use *use) {
  if (!use) return;
  RELEASE(use->constants);
  RELEASE(use->vtables);
  RELEASE(use->functions);
  RELEASE(use->lenders);
  free(use);
}

void graph_begin_plan(struct load_graph *graph) {
  EACH (succession, graph->successions) succession_free(succession);
  RELEASE(graph->successions);
  EACH (link, graph->changed) {
    (*link)->changed = false;
    (*link)->replaced.count = 0;
  }
  graph->changed.count = 0;
  EACH (supplement, graph->supplements) {
    planned_link_free(supplement->link);
    RELEASE(supplement->symbols);
  }
  RELEASE(graph->supplements);
}

void graph_free(struct load_graph *graph) {
  graph_begin_plan(graph);
  EACH (each, graph->nodes) {
    struct node *node = *each;
    if (node->link && !--node->link->members.count) planned_link_free(node->link);
    RELEASE(node->needs);
    free(node->closure);
    free(node->adoptions);
    pointer_use_free(node->pointers);
    free(node);
  }
  RELEASE(graph->nodes);
  RELEASE(graph->changed);
  RELEASE(graph->unplaced);
  RELEASE(graph->opaque);
  RELEASE(graph->pruned);
  RELEASE(graph->pointer_holders);
  index_free(&graph->dropped);
  RELEASE(graph->lasting_holders);
  index_free(&graph->names);
  index_free(&graph->identities);
  index_free(&graph->symbols);
  *graph = (struct load_graph){0};
}

const struct rdclink_module *place_module(struct place place) {
  const struct rdclink_table *table = place.node->table;
  return TABLE_ITEM(struct rdclink_module, table, table->modules.first, place.module);
}

const struct rdclink_code *place_code(struct place place) {
  static const struct rdclink_code unknown;
  if (node_is_opaque(place.node)) return &unknown;
  return TABLE_ITEM(struct rdclink_code, place.node->table, place.node->v2->code, place.module);
}

const struct rdclink_code *place_outline(struct place place) {
  const struct node *node = place.node;
  if (!node->v2 || node->changed_library) return NULL;
  const struct rdclink_code *code =
      TABLE_ITEM(struct rdclink_code, node->table, node->v2->code, place.module);
  return !MODULE_IS(place, LTO_ONLY) || (code->flags & RDCLINK_CODE_FROM_IMAGE) ? code : NULL;
}

const struct rdclink_symbol *place_symbol(struct place place) {
  const struct node *node = place.node;
  return TABLE_ITEM(struct rdclink_symbol, node->table, node->v2->symbols.first, place.symbol);
}

bool place_registers_elsewhere(struct place place) {
  return MODULE_IS(place, COPIED) || (place.node->adoptions && place.node->adoptions[place.module]);
}

bool place_is_borrowed(struct place place) {
  const enum adoption *adoptions = place.node->adoptions;
  if (adoptions && adoptions[place.module] == ADOPTED_BY_NVCC) return MODULE_IS(place, STATEFUL);
  return CODE_IS(place, BORROWED);
}

/* The tables of release 1.1.0 tell that only of a whole module. */
bool place_calls_indirectly(struct place place) {
  if (node_has_v2_flag(place.node, RDCLINK_TABLE_MIRRORS)) return SYMBOL_IS(place, CALLS);
  return CODE_IS(place, CALLS_INDIRECTLY) && !SYMBOL_IS(place, DATA) && !SYMBOL_IS(place, IMPORT);
}

bool place_used(struct place user, uint32_t use, struct place *used) {
  const struct node *node = user.node;
  if (use >= table_uses_end(node->v2, user.symbol)) return false;
  *used = user;
  used->symbol = *TABLE_ITEM(uint32_t, node->table, node->v2->uses.first, use);
  return true;
}

const char *place_name(struct place place) {
  const rdclink_position name = place.symbol == WHOLE ? 0 : place_symbol(place)->name;
  return table_part(place.node->table, name ? name : place_module(place)->id);
}
