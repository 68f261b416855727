/* Carries out a plan: makes and extends the links, moves their members, and says what it must. */
#include <string.h>

#include "runtime/runtime.h"

/* Only the binary that a library without a table registers with has seen that it changed. */
static const void *present_fatbin(const struct load_graph *graph, struct place module) {
  EACH (node, graph->opaque)
    if ((*node)->changed_library && (place_module(module)->flags & RDCLINK_MODULE_FOREIGN))
      EACH_MODULE (other, *node)
        if (!strcmp(place_name(other), place_name(module)))
          return loaded_of(*node)->state->fatbin(other.module);
  return loaded_of(module.node)->state->fatbin(module.module);
}

static source_array sources_of(const struct load_graph *graph, const struct planned_link *link,
                               size_t first) {
  source_array sources = {0};
  const struct rdclink_image *image = link->holder ? node_image(link->holder) : NULL;
  /* Members of a group that are not loaded cannot supply their own. */
  for (uint32_t i = 0; image && i < image->sources.count; i++)
    APPEND(sources, distance_follow((const rdclink_distance *)table_part(link->holder->table,
                                                                         image->sources.first) +
                                    i));
  for (size_t i = first; !(image && image->sources.count) && i < link->modules.count; i++) {
    const struct place module = link->modules.items[i];
    const void *variant =
        link->uses_variants ? distance_follow(&place_code(module)->variant) : NULL;
    const void *fatbin = variant ? variant : present_fatbin(graph, module);
    if (fatbin) APPEND(sources, fatbin);
  }
  return sources;
}

/* A link that grows where it is needs no new registration, which a launch might meet half done. */
static void grow_in_place(const struct load_graph *graph, struct planned_link *link) {
  if (link->is_late || link->holder) return;
  struct rdclink_link *heir = link->real;
  EACH (old, link->replaced)
    if (!heir && link_as_v2(*old) && ((struct rdclink_link *)*old)->holder) heir = *old;
  if (!heir) return;
  source_array sources = sources_of(graph, link, link->real ? link->old_modules : 0);
  const bool grew = link_extend(heir, sources);
  RELEASE(sources);
  if (!grew && link->real) APPEND(link->replaced, link->real);
  link->real = grew ? heir : NULL;
}

/* False if a launch came first. The link then works for its old members, with or without the new
 * code, and the plan is void. */
static bool grow_links(const struct load_graph *graph) {
  EACH (each, graph->changed) {
    struct planned_link *link = *each;
    grow_in_place(graph, link);
    atomic_thread_fence(memory_order_seq_cst);
    if (link->real && !link->holder && graph->is_in_use(link)) {
      link_count_as_used(link->real);
      return false;
    }
  }
  return true;
}

static const char *path_to_pin(const struct node *node) {
  return node->root->is_program ? NULL : loaded_of(node)->object.path;
}

void keep_loaded(const struct node *node, state_array *pins) {
  struct rdclink_state *state = loaded_of(node)->state;
  if (state->link) state->link->shared = true;
  if (path_to_pin(node)) APPEND(*pins, state);
}

static void keep_lenders(const struct planned_link *link, state_array *pins) {
  for (size_t i = link->old_modules; i < link->modules.count; i++) {
    const struct node *lender = link->modules.items[i].node;
    if (lender->link != link && !node_reaches(link->members.items[link->members.count - 1], lender))
      keep_loaded(lender, pins);
  }
  EACH (variable, link->bindings) keep_loaded(variable->node, pins);
}

static void clear_refusal(const struct node *node) {
  struct rdclink_state_v2 *state = loaded_of(node)->v2;
  if (!state) return;
  state->base.status &= ~(uint32_t)RDCLINK_REFUSED;
  state->status &= ~(unsigned)RDCLINK_WAITING;
  free(atomic_exchange(&state->complaint, NULL));
}

static struct rdclink_binding binding_of(struct place variable) {
  const struct node *node = variable.node, *holder = node->link ? node->link->holder : NULL;
  if (place_code(variable)->flags & RDCLINK_CODE_BORROWED)
    return (struct rdclink_binding){.name = place_name(variable),
                                    .host = node->hosts[place_symbol(variable)->detail - 1]};
  const bool folded = holder && (!holder->v2 || (holder->v2->flags & RDCLINK_TABLE_LTO_IMAGE));
  return (struct rdclink_binding){place_name(variable), loaded_of(node)->v2, NULL, !folded};
}

struct rdclink_late *late_link_make(const struct load_graph *graph, const struct planned_link *link,
                                    const struct node *owner) {
  const source_array sources = sources_of(graph, link, 0);
  struct rdclink_binding *bindings = zeroed(link->bindings.count, sizeof *bindings);
  for (size_t i = 0; i < link->bindings.count; i++)
    bindings[i] = binding_of(link->bindings.items[i]);
  const struct rdclink_late_plan plan = {sizeof plan,         link->uses_variants, owner->name,
                                         sources.items,       sources.count,       bindings,
                                         link->bindings.count};
  return loaded_of(owner)->v2->make_late(&plan);
}

static void make_late_link(const struct load_graph *graph, struct planned_link *link,
                           state_array *pins) {
  link->real = late_link_make(graph, link, link->members.items[0]);
  EACH (member, link->members) {
    clear_refusal(*member);
    message_joined(*member);
    loaded_of(*member)->v2->attach_late(link->real, path_to_pin(*member));
    keep_loaded(*member, pins);
  }
}

static void make_link(const struct load_graph *graph, struct planned_link *link, bool early,
                      state_array *pins) {
  const struct node *holder = link->holder;
  const struct rdclink_state_v2 *agent =
      survey_agent(graph, link->members.items[link->members.count - 1]);
  EACH (old, link->replaced)
    if (*old != link->real) agent->destroy(*old);
  struct rdclink_link *real = link->real;
  const bool is_new = !real;
  if (is_new) {
    source_array sources = sources_of(graph, link, 0);
    link->real = real =
        link_create(holder ? holder->table : NULL,
                    holder ? distance_follow(&node_image(holder)->fatbin) : NULL, sources);
    RELEASE(sources);
    real->lasting = holder && holder->is_program && !node_image(holder)->libraries.count &&
                    !node_has_flag(holder, RDCLINK_TABLE_FOREIGN);
  }
  if (link->is_open) link_as_v2(real)->flags |= RDCLINK_LINK_OPEN;
  const bool was_shared = real->shared;
  real->shared |=
      link->members.count > 1 || node_has_flag(link->members.items[0], RDCLINK_TABLE_FOREIGN);
  for (size_t i = is_new || !was_shared ? 0 : link->old_members; i < link->members.count; i++) {
    const struct node *member = link->members.items[i];
    struct rdclink_state *state = loaded_of(member)->state;
    /* Version 1 would register a wrapper whose use cannot be seen. */
    if (!member->v2 && early) link_count_as_used(real);
    if (!member->v2 && !early) agent->handle(real);
    /* A new link may lie where the old one was. */
    if (is_new || state->link != real) {
      clear_refusal(member);
      message_joined(member);
      state->attach(real, path_to_pin(member));
    }
    if (real->shared) keep_loaded(member, pins);
  }
}

static void report_finding(const struct finding *finding) {
  const struct loaded *loaded = loaded_of(finding->node);
  char *text =
      finding_text(finding, (demangler *)(uintptr_t)system_symbol(RTLD_DEFAULT, "__cxa_demangle"));
  const bool waits = loaded->v2 && finding->kind == FINDING_UNDEFINED;
  if (finding->kind >= FINDING_UNDEFINED) loaded->state->status |= RDCLINK_REFUSED;
  if (loaded->v2) loaded->v2->status &= ~(unsigned)RDCLINK_WAITING;
  if (waits) loaded->v2->status |= RDCLINK_WAITING;
  if (loaded->v2 && finding->kind == FINDING_AMBIGUOUS) loaded->v2->status |= RDCLINK_AMBIGUOUS;
  /* A plugin may yet bring the symbol. */
  if (waits && finding->node->can_bind && !finding->node->root->is_program)
    text = atomic_exchange(&loaded->v2->complaint, text);
  else if (finding->kind == FINDING_STALE)
    message_stale("%s", text);
  else
    message_print("%s", text);
  free(text);
}

/* Returns whether it gave one up, and with it the graph. */
static bool give_up_changed_link(struct rdclink_process *process, const struct load_graph *graph) {
  EACH (each, graph->opaque) {
    const struct node *node = *each;
    struct rdclink_state_v2 *state = loaded_of(node)->v2;
    if (!state ||
        !(atomic_fetch_and(&state->status, ~(unsigned)RDCLINK_CHANGED) & RDCLINK_CHANGED) ||
        !node->link)
      continue;
    if (node->link->is_late || graph->is_in_use(node->link)) {
      message_print("the kernels of %s will fail: %s has other device code than it was linked "
                    "with. Relink %s",
                    node->name, node->changed_library, node->name);
      state->status |= RDCLINK_AMBIGUOUS;
      continue;
    }
    EACH (member, node->link->members) loaded_of(*member)->state->link = NULL;
    state->destroy(node->link->real);
    process->changes++;
    return true;
  }
  return false;
}

/* Once one plans, only a newcomer can be newer. */
static struct rdclink_state_v2 *newest_planner(const struct load_graph *graph, bool among_all) {
  struct rdclink_state_v2 *best = &rdclink_own_state;
  const node_array *nodes = among_all ? &graph->nodes : &graph->unplaced;
  EACH (node, *nodes)
    if (loaded_of(*node)->v2 && loaded_of(*node)->v2->rank > best->rank)
      best = loaded_of(*node)->v2;
  return best;
}

static void carry_out(struct rdclink_process *process, const struct load_graph *graph, bool early,
                      state_array *pins) {
  EACH (link, graph->changed) process->has_driver_links |= !(*link)->holder;
  process->may_load_compiler = process->has_driver_links && survey_has_driver();
  EACH (link, graph->changed) {
    if ((*link)->is_late)
      make_late_link(graph, *link, pins);
    else
      make_link(graph, *link, early, pins);
  }
  EACH (link, graph->changed) keep_lenders(*link, pins);
}

void plan_process(bool early) {
  struct rdclink_process *process = rdclink_own_state.process;
  state_array pins = {0};
  process_lock(process);
  for (bool done = false; !done;) {
    struct rdclink_state_v2 *planner = process->planner;
    if (planner && planner != &rdclink_own_state) break;
    struct load_graph *graph = survey_process(process, early);
    process->planner = newest_planner(graph, !planner);
    if (process->planner != planner) message_planner(process->planner);
    if (process->planner != &rdclink_own_state) survey_forget();
    if (process->planner != &rdclink_own_state || give_up_changed_link(process, graph) ||
        (!early && open_what_is_missing(process, graph)))
      continue;
    finding_array findings = plan_make(graph);
    done = grow_links(graph);
    EACH (finding, findings)
      if (done) report_finding(finding);
    RELEASE(findings);
    if (done)
      carry_out(process, graph, early, &pins);
    else
      process->changes++;
  }
  struct rdclink_state_v2 *planner = process->planner;
  process_unlock(process);
  if (planner != &rdclink_own_state) planner->plan(early);
  EACH (state, pins) (*state)->pin();
  RELEASE(pins);
}
