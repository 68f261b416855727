/* Carries out a plan: moves the members to their link, or refuses those that would split state. */
#include "runtime/runtime.h"

static void leave_old_links(struct process *process, const struct rdclink_link *link) {
  FOR_NODES (node, process) {
    struct rdclink_link *old = node->marks & MARK_MEMBER ? node->state->link : NULL;
    if (!old || old == link) continue;
    FOR_NODES (other, process)
      if (other->table && other->state->link == old) other->state->link = NULL;
    link_destroy(old);
  }
}

static void join(const struct plan *plan, struct rdclink_link *link) {
  FOR_NODES (node, plan->process)
    if ((node->marks & MARK_MEMBER) &&
        (node != plan->newcomer || (node->table->flags & RDCLINK_TABLE_FOREIGN)))
      link->shared = true;
  if (!plan->holder && plan->stale_holder)
    message_stale("%s has other device code than the image of %s, so the driver links it at each "
                  "start: relink %s",
                  plan->stale_library, node_name(plan->stale_holder),
                  node_name(plan->stale_holder));
  leave_old_links(plan->process, link);
  FOR_NODES (node, plan->process) {
    if (!(node->marks & MARK_MEMBER) || node->state->link == link) continue;
    message_joined(plan, node);
    node->state->attach(link, node->marks & MARK_PERMANENT ? NULL : node->path);
  }
}

static void refuse(const struct plan *plan, struct node *node, const struct clash *clash) {
  if (!node->state->link) node->state->status |= RDCLINK_REFUSED;
  if (clash->id)
    message_clash(clash, node);
  else
    message_refused(plan, node);
}

static bool uses(struct process *process, const struct node *user, struct node *dependency) {
  process_reach(process, dependency, TO_USERS);
  return user->marks & MARK_SCRATCH;
}

/* Refuses as few as it can: the newcomer may be a harmless dependency of the binary at fault.
 * Returns whether the newcomer is still to be settled. */
static bool refuse_culprits(const struct plan *plan, const struct clash *clash) {
  struct node *cause = plan->blocker;
  if (clash->id)
    cause = node_is_free(clash->first) && (!node_is_free(clash->second) ||
                                           uses(plan->process, clash->first, clash->second))
                ? clash->first
                : clash->second;
  process_reach(plan->process, cause, TO_USERS);
  bool refused = false;
  FOR_NODES (node, plan->process) {
    if (!(node->marks & MARK_MEMBER) || !(node->marks & MARK_SCRATCH) || !node_is_free(node) ||
        (node->table->flags & RDCLINK_TABLE_GROUP))
      continue;
    refuse(plan, node, clash);
    refused = true;
  }
  if (!refused) refuse(plan, plan->newcomer, clash);
  return refused && !(plan->newcomer->state->status & RDCLINK_REFUSED);
}

static void report_newer_users(struct process *process, struct node *newcomer) {
  process_reach(process, newcomer, TO_USERS);
  FOR_NODES (node, process)
    if ((node->marks & MARK_SCRATCH) && (node->marks & MARK_NEWER)) message_newer(node);
}

static bool settle_node(struct plan *plan) {
  report_newer_users(plan->process, plan->newcomer);
  for (;;) {
    struct clash clash = {0};
    if (plan_make(plan)) {
      struct rdclink_link *link = plan->holder ? plan->holder->state->link : NULL;
      if (!link) link = link_create(plan, &clash);
      if (link) {
        join(plan, link);
        return true;
      }
      if (!clash.id) {
        message_print("out of memory");
        return false;
      }
    }
    if (!refuse_culprits(plan, &clash)) return false;
  }
}

bool settle(bool again) {
  /* A program that needs no library's code has nothing to share, and may have no loader. */
  const struct rdclink_table *table = &rdclink_own_table;
  const struct rdclink_image *image = table_part(table, table->image);
  const bool alone = image && !image->libraries.count && !(table->flags & RDCLINK_TABLE_FOREIGN) &&
                     process_is_program(table);
  if (!alone) groups_open();
  struct process process;
  struct plan plan = {.process = &process, .driver_started = !alone && driver_has_started()};
  atomic_uint *lock = process_lock();
  if (process_read(&process)) {
    FOR_NODES (node, &process)
      if (node->table == table) plan.newcomer = node;
  }
  bool settled = false;
  if (!plan.newcomer)
    message_print("cannot find its own table: memory ran out, or the ELF notes were removed");
  else if (again || node_is_free(plan.newcomer))
    settled = settle_node(&plan);
  else
    settled = rdclink_own_state.link;
  if (settled && alone) rdclink_own_state.link->lasting = true;
  process_unlock(lock);
  for (size_t i = 0; settled && i < process.node_count; i++)
    if (process.nodes[i].marks & MARK_MEMBER) process.nodes[i].state->pin();
  process_free(&process);
  return settled;
}
