/* An image knows its libraries by their device code, so a renamed one still matches. Names serve
 * only to tell a library that has changed from one that is not loaded. */
#include "plan/images.h"

#include <string.h>

#include "plan/draft.h"

static const struct rdclink_library *record_at(const struct node *holder, uint32_t index) {
  return (const struct rdclink_library *)table_part(holder->table,
                                                    node_image(holder)->libraries.first) +
         index;
}

static struct rdclink_identity identity_at(const struct node *holder, uint32_t index) {
  if (holder->v2)
    return (
        (const struct rdclink_identity *)table_part(holder->table, holder->v2->identities))[index];
  return (struct rdclink_identity){record_at(holder, index)->code_hash,
                                   record_at(holder, index)->reference_hash};
}

static bool has_identity(const struct node *node, struct rdclink_identity wanted,
                         bool with_references) {
  const struct rdclink_identity own[] = {{node->table->code_hash, node->table->reference_hash},
                                         node->v2 ? node->v2->identity : wanted};
  for (size_t i = 0; i < (node->v2 ? 2 : 1); i++)
    if (!memcmp(&own[i].code, &wanted.code, sizeof wanted.code) &&
        (!with_references || own[i].references == wanted.references))
      return true;
  return false;
}

static bool matches_record(const struct node *holder, uint32_t index, const struct node *node) {
  return node != holder && !node->changed_library &&
         !node_has_flag(node, RDCLINK_TABLE_SEPARATE | RDCLINK_TABLE_GROUP) &&
         has_identity(node, identity_at(holder, index),
                      node_image(holder)->flags & RDCLINK_IMAGE_PRUNED);
}

bool image_covers(const struct node *holder, const struct node *node) {
  for (uint32_t i = 0; node->table && i < node_image(holder)->libraries.count; i++)
    if (matches_record(holder, i, node)) return true;
  return node == holder;
}

struct node *wanted_node(const struct load_graph *graph, const struct node *user,
                         const struct rdclink_wanted *wanted) {
  struct node *named = graph_find(graph, table_part(user->table, wanted->file));
  EACH_ENTRY (entry, &graph->identities, wanted->identity.code.low)
    if (node_reaches(user, entry->place.node)) return entry->place.node;
  return named;
}

static const char *file_name(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

static bool is_member_of(const struct node *node, const struct node *group) {
  return node->table && node->table->group &&
         !strcmp(file_name(table_part(node->table, node->table->group)), file_name(group->name));
}

/* Whether the image was meant for this binary, as opposed to another of its name or code. */
static bool is_meant(const struct load_graph *graph, const struct node *holder,
                     const struct node *node) {
  if (!node_has_flag(holder, RDCLINK_TABLE_GROUP)) return node_reaches(holder, node);
  if (is_member_of(node, holder)) return true;
  EACH (member, graph->nodes)
    if (node_reaches(*member, node) && is_member_of(*member, holder)) return true;
  return false;
}

bool image_unites(const struct load_graph *graph, const struct node *holder, const struct node *one,
                  const struct node *other) {
  return image_covers(holder, one) && image_covers(holder, other) && is_meant(graph, holder, one) &&
         is_meant(graph, holder, other);
}

/* Two binaries with the same variables cannot both have the image's. Returns whether one is loaded.
 */
static bool add_matches(const struct load_graph *graph, const struct node *holder, uint32_t index,
                        node_array *matches) {
  struct node *best = NULL;
  EACH_ENTRY (entry, &graph->identities, identity_at(holder, index).code.low) {
    struct node *node = entry->place.node;
    if (!matches_record(holder, index, node) || !is_meant(graph, holder, node)) continue;
    if (best && !node_has_flag(node, RDCLINK_TABLE_STATEFUL)) APPEND(*matches, node);
    if (!best) best = node;
  }
  if (best) APPEND(*matches, best);
  return best;
}

/* For a record that no loaded binary matches: the library that has taken its place, or NULL. */
static const char *successor_of(const struct load_graph *graph, const struct node *holder,
                                uint32_t index) {
  const struct rdclink_library *record = record_at(holder, index);
  const char *file = table_part(holder->table, record->file);
  EACH_ENTRY (entry, &graph->identities, rdclink_key(table_part(holder->table, record->name)))
    if (!image_covers(holder, entry->place.node) && is_meant(graph, holder, entry->place.node))
      return entry->place.node->changed_library ? entry->place.node->changed_library
                                                : entry->place.node->name;
  const struct node *named = file ? graph_find(graph, file) : NULL;
  if (named && named != holder && image_covers(holder, named)) return NULL;
  if (named) return named->name;
  EACH (node, graph->nodes)
    if ((*node)->table && node_reaches(holder, *node) && !image_covers(holder, *node))
      return (*node)->name;
  return NULL;
}

/* Lists the loaded binaries that it covers. Returns the library that makes it out of date, or NULL.
 */
static const char *survey_image(const struct load_graph *graph, struct node *holder,
                                node_array *covered) {
  const char *change = holder->changed_library;
  APPEND(*covered, holder);
  for (uint32_t i = 0; !change && i < node_image(holder)->libraries.count; i++) {
    if (add_matches(graph, holder, i, covered)) continue;
    change = successor_of(graph, holder, i);
    /* The host linker dropped it, and someone else has opened it. */
    const char *file = table_part(holder->table, record_at(holder, i)->file);
    struct node *named = file ? graph_find(graph, file) : NULL;
    if (!change && named && named->table && !node_has_flag(holder, RDCLINK_TABLE_GROUP) &&
        matches_record(holder, i, named))
      APPEND(*covered, named);
  }
  EACH (node, graph->unplaced)
    if (!change && node_has_flag(holder, RDCLINK_TABLE_GROUP) && is_member_of(*node, holder) &&
        !image_covers(holder, *node))
      change = (*node)->name;
  return change;
}

static bool lists_node(node_array nodes, const struct node *node) {
  EACH (each, nodes)
    if (*each == node) return true;
  return false;
}

/* Takes in the members of a link that has not run, if the image covers them all. */
static bool absorb(struct walk *walk, const struct node *holder, const struct planned_link *link,
                   node_array covered) {
  if (!link || (link->real && walk->graph->launches_possible) ||
      !link_can_change(walk->graph, link))
    return false;
  EACH (member, link->members)
    if (!lists_node(covered, *member) || (*member)->cudart != holder->cudart) return false;
  EACH (member, link->members) APPEND(walk->unit, *member);
  return true;
}

/* Whether every variable that the unit uses would be the image's. A program takes over the modules
 * that its libraries would borrow. */
static bool keeps_state_whole(struct walk *walk, const struct node *holder, node_array covered) {
  for (;;) {
    walk_run(walk);
    const struct place *outside = NULL;
    EACH (variable, walk->variables)
      if (place_code(*variable)->flags & RDCLINK_CODE_BORROWED
              ? !holder->is_program
              : !holder->link || variable->node->link != holder->link)
        outside = variable;
    if (!outside) return true;
    if (walk_has_member(walk, outside->node) || outside->node->link == holder->link ||
        !absorb(walk, holder, outside->node->link, covered))
      return false;
  }
}

static bool is_self_contained(const struct node *holder) {
  return !node_image(holder)->libraries.count && !node_has_flag(holder, RDCLINK_TABLE_FOREIGN) &&
         (node_has_flag(holder, RDCLINK_TABLE_SEPARATE) || !holder->can_bind);
}

/* The driver links these on a GPU that the image has no code for. */
static void list_sources(struct planned_link *link, node_array covered) {
  struct index seen = {0};
  EACH (node, covered)
    EACH_MODULE (module, *node) {
      const uint64_t key =
          place_module(module)->flags & RDCLINK_MODULE_DEVRT ? 0 : place_module_key(module);
      if (!place_has_fatbin(module) || index_first(&seen, key)) continue;
      index_add(&seen, key, module);
      APPEND(link->modules, module);
    }
  index_free(&seen);
}

static void use_image(struct load_graph *graph, struct node *holder, node_array covered) {
  struct walk walk = {.graph = graph, .unit_is_closed = true};
  bool is_first = !graph->placed;
  EACH (node, covered) {
    if (node_is_unplaced(*node) && (*node)->cudart == holder->cudart)
      APPEND(walk.unit, *node);
    else
      is_first = false;
    if ((*node)->v2 && ((*node)->v2->flags & RDCLINK_TABLE_BORROWS)) is_first = false;
  }
  /* With nothing else about, the image is right by its making, and no symbol need be read. */
  if (walk.unit.count &&
      (is_first || is_self_contained(holder) || keeps_state_whole(&walk, holder, covered))) {
    const bool is_new = !holder->link;
    struct planned_link *link = link_gather(graph, holder->link, walk.unit);
    link->holder = holder;
    link->is_fixed = true;
    if (is_new) list_sources(link, covered);
  }
  walk_free(&walk);
}

static int compare_holders(const void *left, const void *right) {
  const struct node *nodes[] = {*(struct node *const *)left, *(struct node *const *)right};
  uint64_t ranks[2];
  for (size_t i = 0; i < 2; i++)
    ranks[i] = (uint64_t)nodes[i]->is_program << 33 |
               (uint64_t)node_has_flag(nodes[i], RDCLINK_TABLE_GROUP) << 32 |
               node_image(nodes[i])->libraries.count;
  if (ranks[0] != ranks[1]) return ranks[0] > ranks[1] ? -1 : 1;
  return nodes[0]->ordinal < nodes[1]->ordinal ? -1 : 1;
}

static bool awaits_newcomer(const struct load_graph *graph, const struct node *holder) {
  EACH (node, graph->unplaced)
    if (holder->link && holder->link->holder == holder &&
        (is_member_of(*node, holder) || image_covers(holder, *node)))
      return true;
  return false;
}

void images_place(struct load_graph *graph, finding_array *findings) {
  node_array holders = {0}, covered = {0};
  EACH (node, graph->unplaced)
    if (node_image(*node)) APPEND(holders, *node);
  EACH (node, graph->open_holders)
    if (awaits_newcomer(graph, *node)) APPEND(holders, *node);
  if (holders.count)
    qsort((void *)holders.items, holders.count, sizeof(struct node *), compare_holders);
  EACH (each, holders) {
    struct node *holder = *each;
    if (holder->link && holder->link->holder != holder) continue;
    covered.count = 0;
    const char *change = survey_image(graph, holder, &covered);
    if (!change)
      use_image(graph, holder, covered);
    else if (holder->standing != STANDING_WAITING)
      APPEND(*findings, (struct finding){.kind = FINDING_STALE, .node = holder, .name = change});
  }
  RELEASE(holders);
  RELEASE(covered);
}
