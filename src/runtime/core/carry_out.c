/* A plan says "this link now has these modules and these members". Here that comes about: the link
 * gets its sources, the links that it replaces are unregistered, and each new member is attached,
 * so that it registers its modules.
 *
 * Another thread may launch at any time. So a link grows where it is if it can, and is then asked
 * again whether it is in use. If so, it works for its old members, and the newcomer needs a new
 * plan. And since cudart cannot unregister one module, whoever shares a link is pinned in memory.
 */
#include "runtime/core/carry_out.h"

#include <string.h>

#include "runtime/core/alias_names.h"
#include "runtime/core/link.h"
#include "runtime/core/questions.h"
#include "runtime/core/succeed.h"
#include "runtime/core/survey.h"

/* Only the binary that a library without a table registers with has seen that it changed. */
static const void *present_fatbin(const struct load_graph *graph, struct place module) {
  EACH (node, graph->opaque)
    if ((*node)->changed_library && MODULE_IS(module, FOREIGN))
      EACH_MODULE (other, *node)
        if (!strcmp(place_name(other), place_name(module)))
          return state_of(*node)->fatbin(other.module);
  return state_of(module.node)->fatbin(module.module);
}

static source_array sources_of(const struct load_graph *graph, const struct planned_link *link,
                               size_t first) {
  source_array sources = {0};
  const struct rdclink_image *image = link->holder ? node_image(link->holder) : NULL;
  /* Members of a group that are not loaded cannot supply their own. */
  for (uint32_t i = 0; image && i < image->sources.count; i++)
    APPEND(sources, distance_follow(TABLE_ITEM(rdclink_distance, link->holder->table,
                                               image->sources.first, i)));
  if (sources.count) return sources;
  for (size_t i = first; i < link->modules.count; i++) {
    const void *fatbin = present_fatbin(graph, link->modules.items[i]);
    if (fatbin) APPEND(sources, fatbin);
  }
  return sources;
}

/* A load-time link grows in its own registration, or else in that of an image that it replaces. */
static void grow_in_place(const struct load_graph *graph, struct planned_link *link) {
  struct rdclink_link *heir = link->real;
  EACH (old, link->replaced)
    if (!heir && ((struct rdclink_link *)*old)->holder) heir = *old;
  if (!heir) return;
  source_array sources = sources_of(graph, link, link->real ? link->old_modules : 0);
  const bool grew = link_extend(heir, sources);
  RELEASE(sources);
  if (!grew && link->real) APPEND(link->replaced, link->real);
  link->real = grew ? heir : NULL;
}

static bool grow_links(const struct load_graph *graph) {
  EACH (each, graph->changed) {
    struct planned_link *link = *each;
    if (link->is_late || link->holder) continue;
    grow_in_place(graph, link);
    atomic_thread_fence(memory_order_seq_cst);
    if (link->real && graph->is_in_use(link)) {
      link_count_as_used(link->real);
      return false;
    }
  }
  return true;
}

/* What came with the program is never unloaded. */
static const char *path_to_pin(const struct node *node) {
  return node->root->is_program ? NULL : loaded_of(node)->object.path;
}

static void keep_loaded(const struct node *node, struct deferred *deferred) {
  if (state_of(node)->link) state_of(node)->link->shared = true;
  if (path_to_pin(node)) APPEND(deferred->pins, state_of(node));
}

/* The loader keeps a member's dependencies. Others whose code the link holds must be pinned. */
static void keep_lenders(const struct planned_link *link, struct deferred *deferred) {
  const struct node *newest = link->members.items[link->members.count - 1];
  for (size_t i = link->old_modules; i < link->modules.count; i++) {
    const struct node *lender = link->modules.items[i].node;
    if (lender->link != link && !node_reaches(newest, lender)) keep_loaded(lender, deferred);
  }
  EACH (variable, link->bindings) keep_loaded(variable->node, deferred);
}

/* The library that the others are built on gives a load-time link its name. */
static const struct node *lowest_member(const struct planned_link *link) {
  const struct node *lowest = link->members.items[0];
  EACH (member, link->members)
    if (node_reaches(lowest, *member)) lowest = *member;
  return lowest;
}

static void welcome(const struct node *member, struct deferred *deferred) {
  struct rdclink_state *state = state_of(member);
  const struct planned_link *link = member->link;
  state->life &= ~(uint32_t)RDCLINK_REFUSED;
  state->status &= ~(unsigned)RDCLINK_WAITING;
  free(atomic_exchange(&state->complaint, NULL));
  if (!message_wants_debug()) return;
  if (link->is_late)
    deferred_say(deferred, SAY_DEBUG,
                 "%s gets a late link %s%s, bound to %zu of the variables of other images",
                 member->name, link->image_of ? "from the image of " : "by the driver",
                 link->image_of ? link->image_of->name : "", link->bindings.count);
  else if (link->holder == member)
    deferred_say(deferred, SAY_DEBUG, "%s uses its own image: it is up to date", member->name);
  else if (link->holder)
    deferred_say(deferred, SAY_DEBUG, "%s joins the image of %s: its device code is unchanged",
                 member->name, link->holder->name);
  else
    deferred_say(deferred, SAY_DEBUG,
                 "%s joins the load-time link of %s: no image that is up to date covers all of it",
                 member->name, lowest_member(link)->name);
}

/* A link drops the variables that it does not use, but one with LTO may also have folded one. */
static struct rdclink_binding binding_of(struct place variable) {
  const struct node *node = variable.node, *holder = node->link ? node->link->holder : NULL;
  if (place_is_borrowed(variable))
    return (struct rdclink_binding){.name = place_name(variable),
                                    .host = node->hosts[place_symbol(variable)->detail - 1]};
  const bool may_be_folded = holder && node_has_v2_flag(holder, RDCLINK_TABLE_LTO_IMAGE) &&
                             !node_has_v2_flag(holder, RDCLINK_TABLE_UNFOLDED);
  return (struct rdclink_binding){place_name(variable), state_of(node), NULL, !may_be_folded};
}

static void apply_aliases(const struct load_graph *graph, const struct planned_link *link,
                          struct rdclink_binding *bindings, struct rdclink_succession *succession) {
  ARRAY(const struct rdclink_state *) owners = {0};
  EACH (module, link->modules)
    if (present_fatbin(graph, *module)) APPEND(owners, state_of(module->node));
  succession->owners = owners.items;
  succession->lent_names = (const char **)zeroed(link->bindings.count, sizeof(char *));
  for (size_t i = 0; i < link->bindings.count; i++) {
    succession->lent_names[i] = bindings[i].name;
    bindings[i].name =
        alias_or_name(succession, state_of(link->bindings.items[i].node), bindings[i].name);
  }
}

static struct rdclink_late *create_late(const struct load_graph *graph,
                                        const struct planned_link *link, const struct node *owner,
                                        struct rdclink_succession *succession,
                                        struct deferred *deferred) {
  const source_array sources = sources_of(graph, link, 0);
  struct rdclink_binding *bindings = zeroed(link->bindings.count, sizeof *bindings);
  for (size_t i = 0; i < link->bindings.count; i++) {
    bindings[i] = binding_of(link->bindings.items[i]);
    keep_loaded(link->bindings.items[i].node, deferred);
  }
  if (succession && succession->alias_count) apply_aliases(graph, link, bindings, succession);
  keep_loaded(owner, deferred);
  if (link->image_of) keep_loaded(link->image_of, deferred);
  const struct rdclink_full_plan plan = {
      {sizeof plan, false, succession ? succession->name : owner->name, sources.items,
       sources.count, bindings, link->bindings.count},
      link->image_of ? distance_follow(&node_image(link->image_of)->fatbin) : NULL,
      link->readers.items,
      link->readers.count,
      link->all_read_constants || (succession && succession->claim_count),
      succession};
  return state_of(owner)->make_late(&plan.base);
}

struct rdclink_late *carry_out_late(const struct load_graph *graph, const struct planned_link *link,
                                    const struct node *owner, struct deferred *deferred) {
  return create_late(graph, link, owner, NULL, deferred);
}

static void attach_members(struct planned_link *link, struct rdclink_late *late,
                           struct deferred *deferred) {
  link->real = late;
  EACH (member, link->members) {
    welcome(*member, deferred);
    state_of(*member)->attach_late(late, path_to_pin(*member));
    keep_loaded(*member, deferred);
  }
}

static void make_late_link(const struct load_graph *graph, struct planned_link *link,
                           struct deferred *deferred) {
  attach_members(link, carry_out_late(graph, link, link->members.items[0], deferred), deferred);
}

static void make_successor(const struct load_graph *graph, const struct succession *succession,
                           struct deferred *deferred) {
  struct planned_link *link = succession->link;
  struct rdclink_late *late =
      create_late(graph, link, succession->owner, succeed_describe(succession), deferred);
  attach_members(link, late, deferred);
  EACH (node, succession->circle) keep_loaded(*node, deferred);
  EACH (module, link->modules) keep_loaded(module->node, deferred);
  succeed_announce(succession, late);
  deferred_say(deferred, SAY_DEBUG,
               "%s brings a successor, which takes over %zu kernels, overwrites %zu vtables and "
               "gives %zu aliases",
               late->succession->name, succession->kernels.count, succession->vtables.count,
               link->aliases.count);
}

/* False if one has been used since the plan was made. */
static bool retire_unused_links(const struct load_graph *graph) {
  EACH (succession, graph->successions)
    EACH (old, succession->link->replaced)
      if (!((struct rdclink_late *)*old)->retire(*old, false)) return false;
  return true;
}

static struct rdclink_link *create_link(const struct load_graph *graph,
                                        const struct planned_link *link) {
  const struct node *holder = link->holder;
  source_array sources = sources_of(graph, link, 0);
  struct rdclink_link *real =
      holder ? link_create(holder->table, distance_follow(&node_image(holder)->fatbin), sources)
             : link_create(NULL, NULL, sources);
  RELEASE(sources);
  if (holder && holder->is_program) real->lasting = node_image_stands_alone(holder);
  return real;
}

static void make_link(const struct load_graph *graph, struct planned_link *link,
                      struct deferred *deferred) {
  /* Only a member's code is sure to call the right cudart. */
  EACH (old, link->replaced)
    if (*old != link->real) state_of(link->members.items[link->members.count - 1])->destroy(*old);
  const bool is_new = !link->real;
  if (is_new) link->real = create_link(graph, link);
  struct rdclink_link *real = link->real;
  if (link->is_open) real->flags |= RDCLINK_LINK_OPEN;
  const size_t first_unpinned = real->shared ? link->old_members : 0;
  real->shared |=
      link->members.count > 1 || node_has_flag(link->members.items[0], RDCLINK_TABLE_FOREIGN);
  for (size_t i = first_unpinned; i < link->members.count; i++) {
    const struct node *member = link->members.items[i];
    /* A new link may lie where the old one was. */
    if (is_new || state_of(member)->link != real) {
      welcome(member, deferred);
      state_of(member)->attach(real, path_to_pin(member));
    }
    if (real->shared) keep_loaded(member, deferred);
  }
}

/* Their binary has registered them with an image that lacks them, so routes lead around that. */
static void make_supplement(const struct load_graph *graph, const struct supplement *supplement,
                            struct deferred *deferred) {
  struct rdclink_late *late = carry_out_late(graph, supplement->link, supplement->user, deferred);
  EACH (each, supplement->symbols) {
    const struct object *object = &loaded_of(each->node)->object;
    const Elf64_Sym *host = object_definition(object, place_symbol(*each)->key);
    if (!host) continue;
    keep_loaded(each->node, deferred);
    late->add(late, &(struct rdclink_host_symbol){
                        (void *)(object->base + host->st_value), object->strings + host->st_name,
                        host->st_size,
                        SYMBOL_IS(*each, KERNEL) ? RDCLINK_HOST_KERNEL : RDCLINK_HOST_VARIABLE});
  }
}

static void note_placements(const struct load_graph *graph) {
  const uint32_t now = survey_clock();
  EACH (link, graph->changed)
    EACH (member, (*link)->members)
      if (!(*member)->placed_at && rdclink_state_is_full(state_of(*member)))
        (*member)->placed_at = state_of(*member)->placed_at = now;
}

bool carry_out(struct rdclink_process *process, const struct load_graph *graph,
               struct deferred *deferred) {
  if (!grow_links(graph) || !retire_unused_links(graph)) return false;
  EACH (link, graph->changed) process->has_driver_links |= !(*link)->holder;
  process->may_load_compiler = process->has_driver_links && questions_has_driver(graph);
  EACH (link, graph->changed)
    if (!(*link)->is_successor)
      ((*link)->is_late ? make_late_link : make_link)(graph, *link, deferred);
  EACH (succession, graph->successions) make_successor(graph, succession, deferred);
  EACH (link, graph->changed) keep_lenders(*link, deferred);
  EACH (supplement, graph->supplements) make_supplement(graph, supplement, deferred);
  note_placements(graph);
  return true;
}
