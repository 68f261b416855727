#include "plan/scene.h"

#include <string.h>

struct node *scene_add(struct scene *scene) {
  struct node *node = zeroed(1, sizeof *node);
  node->ordinal = scene->nodes.count;
  APPEND(scene->nodes, node);
  return node;
}

void scene_name(struct scene *scene, struct node *node, const char *name) {
  index_add(&scene->names, rdclink_key(name), (struct place){node, WHOLE, WHOLE});
}

struct node *scene_find(const struct scene *scene, const char *name) {
  const struct index_entry *entry = index_first(&scene->names, rdclink_key(name));
  return entry ? entry->place.node : NULL;
}

bool node_reaches(const struct node *user, const struct node *dependency) {
  const size_t word = dependency->ordinal / 64;
  return word < user->reach_words && (user->reach[word] >> dependency->ordinal % 64 & 1);
}

bool node_is_unsettled(const struct node *node) {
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

static void list_node(struct scene *scene, struct node *node) {
  const struct place whole = {node, WHOLE, WHOLE};
  if (node_is_unsettled(node)) APPEND(scene->unsettled, node);
  if (node->unreadable || (node->table && node_is_opaque(node))) APPEND(scene->opaque, node);
  if (!node->table) return;
  if (node_image(node) && (node->is_program || node_has_flag(node, RDCLINK_TABLE_GROUP)))
    APPEND(scene->open_holders, node);
  index_add(&scene->identities, node->table->code_hash.low, whole);
  if (node->table->name)
    index_add(&scene->identities, rdclink_key(table_part(node->table, node->table->name)), whole);
  if (!node->v2) return;
  if (node->v2->identity.code.low != node->table->code_hash.low)
    index_add(&scene->identities, node->v2->identity.code.low, whole);
}

/* The loader lists an object after the first that needs it, so sweeping back mostly takes one pass.
 */
void scene_complete(struct scene *scene) {
  struct node **nodes = scene->nodes.items;
  const size_t count = scene->nodes.count;
  for (size_t i = scene->completed; i < count; i++) {
    struct node *node = nodes[i];
    node->reach_words = count / 64 + 1;
    node->reach = zeroed(node->reach_words, sizeof *node->reach);
    node->reach[i / 64] = 1ULL << i % 64;
    if (!node->root) node->root = node;
    EACH (need, node->needs)
      if (!(*need)->root) (*need)->root = node->root;
    list_node(scene, node);
  }
  for (bool grew = true; grew;) {
    grew = false;
    for (size_t i = count; i-- > scene->completed;) grew |= take_reach(nodes[i]);
  }
  scene->completed = count;
}

void scene_place(struct scene *scene, struct node *node, struct planned_link *link) {
  scene->placed += node->standing != STANDING_PLACED;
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

void scene_free(struct scene *scene) {
  EACH (each, scene->nodes) {
    struct node *node = *each;
    if (node->link && !--node->link->members.count) planned_link_free(node->link);
    RELEASE(node->needs);
    free(node->reach);
    free(node->marks);
    free(node);
  }
  RELEASE(scene->nodes);
  RELEASE(scene->changed);
  RELEASE(scene->unsettled);
  RELEASE(scene->opaque);
  RELEASE(scene->open_holders);
  index_free(&scene->names);
  index_free(&scene->identities);
  index_free(&scene->symbols);
  *scene = (struct scene){0};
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
