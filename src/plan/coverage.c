/* An image holds the device code that its libraries had when it was linked. If libfoo.so has been
 * rebuilt since, the image would run the old code, and must not be used.
 *
 * So an image has a record for each library, with a hash of its code. A library that was only
 * renamed, as auditwheel does, still matches. Names serve only to tell a library that has changed
 * from one that is not loaded. */
#include "plan/coverage.h"
#include "plan/table.h"

#include <string.h>

static const struct rdclink_library *record_at(const struct node *holder, uint32_t index) {
  return TABLE_ITEM(struct rdclink_library, holder->table, node_image(holder)->libraries.first,
                    index);
}

static struct rdclink_identity identity_at(const struct node *holder, uint32_t index) {
  if (holder->v2)
    return *TABLE_ITEM(struct rdclink_identity, holder->table, holder->v2->identities, index);
  return (struct rdclink_identity){record_at(holder, index)->code_hash,
                                   record_at(holder, index)->reference_hash};
}

static bool matches_record(const struct node *holder, uint32_t index, const struct node *node) {
  const uint32_t never_covered = RDCLINK_TABLE_SEPARATE | RDCLINK_TABLE_GROUP;
  if (node == holder || node->changed_library || node_has_flag(node, never_covered)) return false;
  const struct rdclink_identity wanted = identity_at(holder, index);
  const struct rdclink_identity own = table_identity(node->table, node->v2);
  /* A pruned image holds only the kernels that the library's host code named at the time. */
  if (node_image(holder)->flags & RDCLINK_IMAGE_PRUNED && own.references != wanted.references)
    return false;
  return !memcmp(&own.code, &wanted.code, sizeof own.code);
}

bool coverage_includes(const struct node *holder, const struct node *node) {
  for (uint32_t i = 0; node->table && i < node_image(holder)->libraries.count; i++)
    if (matches_record(holder, i, node)) return true;
  return node == holder;
}

bool coverage_has_member(const struct node *group, const struct node *node) {
  const char *path = node->table ? table_part(node->table, node->table->group) : NULL;
  return path && !strcmp(name_of_file(path), name_of_file(group->name));
}

/* Unrelated packages may each have a library of one name, or with one code. */
static bool belongs_to(const struct load_graph *graph, const struct node *holder,
                       const struct node *node) {
  if (!node_has_flag(holder, RDCLINK_TABLE_GROUP)) return node_reaches(holder, node);
  EACH (member, graph->nodes)
    if (node_reaches(*member, node) && coverage_has_member(holder, *member)) return true;
  return false;
}

bool coverage_is_meant_for(const struct load_graph *graph, const struct node *holder,
                           const struct node *node) {
  return coverage_includes(holder, node) && belongs_to(graph, holder, node);
}

/* Returns whether a binary matches the record. Of two with variables, only one can have the
 * image's, unless the image was linked for both. */
static bool add_matches(const struct load_graph *graph, const struct node *holder, uint32_t index,
                        node_array *matches) {
  bool has_match = false, has_owner = false;
  EACH_ENTRY (entry, &graph->identities, identity_at(holder, index).code.low) {
    struct node *node = entry->place.node;
    if (!matches_record(holder, index, node) || !belongs_to(graph, holder, node)) continue;
    has_match = true;
    if (nodes_include(*matches, node)) continue;
    if (!has_owner || !node_has_flag(node, RDCLINK_TABLE_STATEFUL)) APPEND(*matches, node);
    has_owner = true;
  }
  return has_match;
}

/* For a record that none of the holder's own libraries matches. Returns the library that has taken
 * its place, or NULL. `named` is the loaded file with the record's name, or NULL. */
static const char *successor_of(const struct load_graph *graph, const struct node *holder,
                                const struct rdclink_library *record, const struct node *named) {
  EACH_ENTRY (entry, &graph->identities, rdclink_key(table_part(holder->table, record->name))) {
    const struct node *node = entry->place.node;
    if (!coverage_includes(holder, node) && belongs_to(graph, holder, node))
      return node->changed_library ? node->changed_library : node->name;
  }
  if (named) return named != holder && coverage_includes(holder, named) ? NULL : named->name;
  EACH (node, graph->nodes)
    if ((*node)->table && node_reaches(holder, *node) && !coverage_includes(holder, *node))
      return (*node)->name;
  return NULL;
}

const char *coverage_list(const struct load_graph *graph, struct node *holder,
                          node_array *covered) {
  const bool is_group = node_has_flag(holder, RDCLINK_TABLE_GROUP);
  if (holder->changed_library) return holder->changed_library;
  APPEND(*covered, holder);
  for (uint32_t i = 0; i < node_image(holder)->libraries.count; i++) {
    if (add_matches(graph, holder, i, covered)) continue;
    const char *file = table_part(holder->table, record_at(holder, i)->file);
    struct node *named = file ? graph_find(graph, file) : NULL;
    const char *successor = successor_of(graph, holder, record_at(holder, i), named);
    if (successor) return successor;
    /* The host linker dropped it, and someone else has opened it. */
    if (named && !is_group && matches_record(holder, i, named)) APPEND(*covered, named);
  }
  EACH (node, graph->unplaced)
    if (is_group && coverage_has_member(holder, *node) && !coverage_includes(holder, *node))
      return (*node)->name;
  return NULL;
}
