#include "plan/neighbours.h"

#include "plan/draft.h"
#include "plan/sharing.h"

struct joining {
  struct load_graph *graph;
  node_array unit; /* the unplaced ones */
  link_array links;
  uint32_t stamp;
  bool failed;
};

static bool is_alike(const struct node *one, const struct node *other) {
  return other->v2 && one->cudart == other->cudart &&
         one->v2->architectures == other->v2->architectures;
}

static void touch(struct joining *joining, struct node *node) {
  if (!node || node->unit_mark == joining->stamp) return;
  node->unit_mark = joining->stamp;
  const struct planned_link *link = node->link;
  if (node_is_opaque(node) || (node->v2->flags & RDCLINK_TABLE_BORROWS) ||
      (joining->unit.count && !is_alike(joining->unit.items[0], node)) ||
      (link ? link->is_fixed || link->is_open || link->is_late : !node_is_unplaced(node)))
    joining->failed = true;
  else if (link)
    link_array_add(&joining->links, node->link);
  else
    APPEND(joining->unit, node);
}

/* A function's address is good only in its own link, and may reach any caller. */
static void touch_pointer_partners(struct joining *joining, struct node *node, uint64_t key) {
  EACH_ENTRY (entry, &joining->graph->symbols, key)
    if (entry->place.node->link && entry->place.node->unit_mark != joining->stamp &&
        is_alike(node, entry->place.node) && sharing_joins(joining->graph, node, entry->place.node))
      touch(joining, entry->place.node);
}

static void touch_symbol(struct joining *joining, struct place place) {
  struct load_graph *graph = joining->graph;
  const uint32_t flags = place_symbol(place)->flags;
  if (flags & RDCLINK_SYMBOL_IMPORT) {
    struct node *definer = sharing_resolve(graph, place, place.node).node;
    joining->failed |= !definer && !(flags & RDCLINK_SYMBOL_RESERVED);
    touch(joining, definer);
  }
  if (flags & RDCLINK_SYMBOL_WEAK) touch(joining, sharing_override(graph, place).node);
  if ((flags & RDCLINK_SYMBOL_STATE) && (flags & RDCLINK_SYMBOL_VISIBLE))
    touch(joining, sharing_original(graph, place).node);
}

static void touch_neighbours(struct joining *joining, struct node *node) {
  struct load_graph *graph = joining->graph;
  uint32_t code_flags = 0;
  EACH (opaque, graph->opaque) joining->failed |= node_reaches(node, *opaque);
  EACH_MODULE (module, node) {
    if (place_module(module)->flags & RDCLINK_MODULE_DEVRT) continue;
    code_flags |= place_code(module)->flags;
    touch(joining, sharing_fatbin(graph, module).node);
    if (place_module(module)->flags & RDCLINK_MODULE_STATEFUL)
      touch(joining, sharing_original(graph, module).node);
    EACH_SYMBOL (each, module) touch_symbol(joining, each);
  }
  if (code_flags & RDCLINK_CODE_TAKES_ADDRESSES)
    touch_pointer_partners(joining, node, KEY_CALLS_INDIRECTLY);
  if (code_flags & RDCLINK_CODE_CALLS_INDIRECTLY)
    touch_pointer_partners(joining, node, KEY_TAKES_ADDRESSES);
}

/* The link that stays: one that exists if there is any, and then the largest. */
static struct planned_link *choose_base(struct joining *joining) {
  struct planned_link *base = NULL;
  size_t existing = 0;
  EACH (each, joining->links) {
    const struct planned_link *link = *each;
    existing += (link->real != NULL) + link->replaced.count;
    joining->failed |= !link_can_change(joining->graph, link);
    if (!base ||
        (!base->real == !link->real ? link->modules.count > base->modules.count : !base->real))
      base = *each;
  }
  joining->failed |= existing > 1 && joining->graph->launches_possible;
  return base;
}

static bool join_all(struct joining *joining, struct planned_link *base) {
  struct draft draft = {.graph = joining->graph, .base = base};
  EACH (node, joining->unit)
    EACH_MODULE (module, *node)
      if (place_has_fatbin(module)) draft_add(&draft, module);
  EACH (link, joining->links) {
    if (*link == base) continue;
    EACH (module, (*link)->modules) draft_add(&draft, *module);
    EACH (member, (*link)->members) APPEND(joining->unit, *member);
  }
  if (draft.problem.kind)
    draft_free(&draft);
  else
    draft_commit(&draft, joining->unit);
  return !draft.problem.kind;
}

bool neighbours_join(struct load_graph *graph, struct node *node) {
  sharing_prepare(graph);
  struct joining joining = {.graph = graph, .stamp = graph_new_stamp(graph)};
  touch(&joining, node);
  for (size_t i = 0; i < joining.unit.count && !joining.failed; i++)
    touch_neighbours(&joining, joining.unit.items[i]);
  struct planned_link *base = joining.failed ? NULL : choose_base(&joining);
  const bool joined = !joining.failed && join_all(&joining, base);
  RELEASE(joining.unit);
  RELEASE(joining.links);
  return joined;
}
