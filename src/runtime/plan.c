/* Chooses the link for a binary whose first module has arrived.
 *
 * A link has members, which register their kernels and variables with it, and needs, whose code it
 * holds. Stateless code may be needed by many links. A binary with state must be a member of every
 * link that needs it, so it can be needed by one only. A link that has not yet reached the GPU can
 * be given up for a larger one; one that has cannot. */
#include "runtime/runtime.h"

static bool shares_cudart(const struct node *node) {
  return node->state->cudart == rdclink_own_state.cudart;
}

static bool is_refused(const struct node *node) { return node->state->status & RDCLINK_REFUSED; }

bool node_is_free(const struct node *node) {
  return node->table && !node->state->link && !is_refused(node) && shares_cudart(node);
}

static bool is_stateful(const struct node *node) {
  return node->table->flags & (RDCLINK_TABLE_STATEFUL | RDCLINK_TABLE_GROUP);
}

/* The link that is kept and extended, if the holder's image is already registered. */
static const struct rdclink_link *kept_link(const struct plan *plan) {
  return plan->holder ? plan->holder->state->link : NULL;
}

/* Makes members of all who share a link with `node`, if that link can be given up. */
static bool absorb(struct plan *plan, struct node *node) {
  const struct rdclink_link *link = node->table ? node->state->link : NULL;
  if (!link || !shares_cudart(node) || link_in_use(link, plan->driver_started)) {
    plan->blocker = node;
    return false;
  }
  FOR_NODES (other, plan->process)
    if (other->table && other->state->link == link) other->marks |= MARK_MEMBER;
  return true;
}

/* A library with its own cudart and image is no part of an image that does not record it. */
static bool is_left_alone(const struct plan *plan, const struct node *node) {
  return plan->holder && !shares_cudart(node) && node_image(node) &&
         !image_record(plan->holder, node, false);
}

static bool add_dependencies(struct plan *plan) {
  FOR_NODES (node, plan->process)
    if (node->marks & MARK_MEMBER) node->marks |= MARK_NEEDED;
  process_spread(plan->process, MARK_NEEDED, TO_DEPENDENCIES);
  FOR_NODES (node, plan->process) {
    if ((node->marks & (MARK_NEEDED | MARK_MEMBER)) != MARK_NEEDED) continue;
    if (node->marks & MARK_NEWER) return absorb(plan, node);
    if (!node->table || is_left_alone(plan, node)) continue;
    if (node_is_free(node) || (node->state->link && node->state->link == kept_link(plan)))
      node->marks |= MARK_MEMBER;
    else if ((is_stateful(node) || is_refused(node)) && !absorb(plan, node))
      return false;
  }
  return true;
}

/* Users come in now, because an initializer may reach the GPU before they arrive. */
static void add_users(struct plan *plan) {
  process_unmark(plan->process, MARK_SCRATCH);
  FOR_NODES (node, plan->process) {
    if (!(node->marks & MARK_MEMBER)) continue;
    const bool settled = node->state->link && node->state->link == kept_link(plan);
    if (!plan->holder || (is_stateful(node) && !settled)) node->marks |= MARK_SCRATCH;
  }
  process_spread(plan->process, MARK_SCRATCH, TO_USERS);
  FOR_NODES (node, plan->process)
    if ((node->marks & MARK_SCRATCH) && node_is_free(node)) node->marks |= MARK_MEMBER;
}

static bool grow(struct plan *plan) {
  for (;;) {
    if (!add_dependencies(plan)) return false;
    add_users(plan);
    bool complete = true;
    FOR_NODES (node, plan->process)
      if ((node->marks & (MARK_NEEDED | MARK_MEMBER)) == MARK_MEMBER) complete = false;
    if (complete) return true;
  }
}

/* The library that makes the holder's image out of date, or NULL. */
static const char *find_change(struct process *process, struct node *holder) {
  process_reach(process, holder, TO_DEPENDENCIES);
  FOR_NODES (node, process) {
    if (!(node->marks & MARK_SCRATCH) || !node->table) continue;
    if (node->state->changed_library) return node->state->changed_library;
    if (node == holder || image_record(holder, node, true)) continue;
    const bool recorded = image_record(holder, node, false);
    const bool other_group = node->table->flags & RDCLINK_TABLE_GROUP;
    if (recorded || (node_is_free(node) && !other_group && !(node->marks & MARK_PROGRAM)))
      return node_name(node);
  }
  const struct rdclink_image *image = node_image(holder);
  const struct rdclink_library *records = table_part(holder->table, image->libraries.first);
  for (uint32_t i = 0; i < image->libraries.count; i++) {
    const char *file = table_part(holder->table, records[i].file);
    const struct node *node = file ? process_find(process, file) : NULL;
    if (node && (!node->table || (node->table->flags & RDCLINK_TABLE_SEPARATE))) return file;
  }
  return NULL;
}

static bool image_covers_members(const struct plan *plan) {
  FOR_NODES (node, plan->process) {
    if (!(node->marks & MARK_MEMBER) || node == plan->holder) continue;
    /* The group of a library that a program has linked in has nothing to register. */
    if (!(node->table->flags & RDCLINK_TABLE_GROUP) && !image_record(plan->holder, node, true))
      return false;
  }
  return true;
}

/* A program's image comes first, then a group's, then the one that covers the most. */
static uint64_t rank(const struct node *node) {
  const uint64_t program = !!(node->marks & MARK_PROGRAM);
  const uint64_t group = !!(node->table->flags & RDCLINK_TABLE_GROUP);
  return program << 33 | group << 32 | node_image(node)->libraries.count;
}

static struct node *next_holder(const struct plan *plan) {
  process_reach(plan->process, plan->newcomer, TO_USERS);
  struct node *best = NULL;
  FOR_NODES (node, plan->process) {
    if ((node->marks & (MARK_SCRATCH | MARK_TRIED)) != MARK_SCRATCH || !node_image(node)) continue;
    const struct rdclink_link *link = node->state->link;
    const bool available =
        link ? link->holder == node->table && shares_cudart(node) : node_is_free(node);
    if (available && (!best || rank(node) > rank(best))) best = node;
  }
  if (best) best->marks |= MARK_TRIED;
  return best;
}

static void start_over(struct plan *plan, struct node *holder) {
  process_unmark(plan->process, MARK_MEMBER | MARK_NEEDED);
  plan->holder = holder;
  plan->newcomer->marks |= MARK_MEMBER;
  if (holder) holder->marks |= MARK_MEMBER;
}

bool plan_make(struct plan *plan) {
  process_unmark(plan->process, MARK_TRIED);
  plan->stale_holder = NULL;
  for (struct node *holder; (holder = next_holder(plan));) {
    const char *change = find_change(plan->process, holder);
    if (!change) {
      start_over(plan, holder);
      if (grow(plan) && image_covers_members(plan)) return true;
    } else if (!plan->stale_holder) {
      plan->stale_holder = holder;
      plan->stale_library = change;
      if (holder->state->link) break;
    }
  }
  start_over(plan, NULL);
  if (plan->newcomer->state->link && !absorb(plan, plan->newcomer)) return false;
  struct node *stale = plan->stale_holder;
  if (stale && stale->state->link && !absorb(plan, stale)) return false;
  return grow(plan);
}
