/* Turns the planner's succession into the records that binaries share. Nothing is linked yet: that
 * waits for the first use of a newcomer, or of a kernel that is taken over. */
#include "runtime/core/succeed.h"

#include "runtime/core/alias_names.h"
#include "runtime/core/object.h"

static struct rdclink_binding *describe_copies(copy_array copies) {
  struct rdclink_binding *described = zeroed(copies.count, sizeof *described);
  for (size_t i = 0; i < copies.count; i++)
    described[i] = (struct rdclink_binding){.name = place_name(copies.items[i].symbol),
                                            .provider = state_of(copies.items[i].member)};
  return described;
}

/* Two circles can become one, so all successors of the process share it. */
static atomic_bool *find_turnstile(void) {
  for (const struct rdclink_late *late = rdclink_own_state.process->last_late; late;
       late = late->earlier)
    if (rdclink_succession_of(late)) return late->succession->turnstile;
  return zeroed(1, sizeof(atomic_bool));
}

static void describe_circle(node_array circle, struct rdclink_succession *described) {
  described->circle = (struct rdclink_state **)zeroed(circle.count, sizeof(void *));
  ARRAY(struct rdclink_late *) predecessors = {0};
  EACH (node, circle) {
    struct rdclink_state *state = described->circle[described->circle_size++] = state_of(*node);
    bool is_new = state->successor;
    EACH (each, predecessors) is_new &= *each != state->successor;
    if (is_new) APPEND(predecessors, state->successor);
  }
  described->predecessors = predecessors.items;
  described->predecessor_count = predecessors.count;
}

static void describe_aliases(const struct planned_link *link,
                             struct rdclink_succession *described) {
  described->aliases = zeroed(link->aliases.count, sizeof *described->aliases);
  EACH (alias, link->aliases)
    described->aliases[described->alias_count++] =
        (struct rdclink_alias){state_of(alias->node), alias->key, alias->number, NULL};
  aliases_sort(described->aliases, described->alias_count);
}

struct rdclink_succession *succeed_describe(const struct succession *succession) {
  struct rdclink_succession *described = zeroed(1, sizeof *described);
  const node_array named = succession->newcomers.count ? succession->newcomers : succession->circle;
  described->size = sizeof *described;
  described->name = named.items[0]->name;
  described->turnstile = find_turnstile();
  described->is_lasting = succession->is_lasting;
  described->vtables = describe_copies(succession->vtables);
  described->vtable_count = succession->vtables.count;
  described->claims = describe_copies(succession->claims);
  described->claim_count = succession->claims.count;
  described->kernels = zeroed(succession->due.count, sizeof *described->kernels);
  EACH (due, succession->due)
    described->kernels[described->kernel_count++] =
        (struct rdclink_due){state_of(due->member), place_symbol(due->symbol)->key};
  describe_aliases(succession->link, described);
  describe_circle(succession->circle, described);
  EACH (node, succession->newcomers) described->must_serve |= !(*node)->can_bind;
  for (size_t i = 0; i < described->predecessor_count; i++) {
    const struct rdclink_succession *earlier = described->predecessors[i]->succession;
    described->must_serve |= earlier->must_serve && !earlier->has_taken_over;
  }
  return described;
}

void succeed_announce(const struct succession *succession, struct rdclink_late *late) {
  EACH (node, succession->circle) {
    struct rdclink_state *state = state_of(*node);
    state->successor = late;
    if (nodes_include(succession->newcomers, *node)) state->status |= RDCLINK_AWAITS_SUCCESSOR;
    for (const struct rdclink_kernel *each = state->kernels; each && state->late != late;
         each = each->next)
      late->take_over(late, state, each);
  }
}
