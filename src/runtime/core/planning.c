/* What happens when a binary starts and has no link yet, in order: the process is described, what
 * is missing is opened, the planner chooses, and the plan is carried out.
 *
 * Every binary has a planner, but a library of last year may start before one of today. So each has
 * a rank, and the loaded binary with the highest plans for all. The others call its entry point. */
#include "runtime/core/planning.h"

#include "plan/choose.h"
#include "runtime/core/carry_out.h"
#include "runtime/core/opening.h"
#include "runtime/core/process.h"
#include "runtime/core/questions.h"
#include "runtime/core/survey.h"

struct planning {
  struct rdclink_process *process;
  demangler *demangle; /* NULL in a process without C++ */
  struct deferred deferred;
};

/* A planner that is in office outranks all that it has placed, so it looks only at newcomers. */
static void elect_planner(struct planning *planning, const struct load_graph *graph) {
  struct rdclink_state *in_office = planning->process->planner, *best = &rdclink_own_state;
  const node_array *candidates = in_office ? &graph->unplaced : &graph->nodes;
  EACH (node, *candidates)
    if ((*node)->table && state_of(*node)->rank > best->rank) best = state_of(*node);
  planning->process->planner = best;
  if (best != in_office && message_wants_debug())
    deferred_say(&planning->deferred, SAY_DEBUG, "%s has the newest registration code, and plans",
                 name_of_file(object_name_of(best)));
}

/* A link may hold the old code of a library without a table. Returns whether it gave one up. */
static bool give_up_changed_link(struct planning *planning, const struct load_graph *graph) {
  EACH (each, graph->opaque) {
    const struct node *node = *each;
    struct rdclink_state *state = state_of(node);
    if (!state || !(state->status & RDCLINK_CHANGED)) continue;
    state->status &= ~(unsigned)RDCLINK_CHANGED;
    if (!node->link) continue;
    if (node->link->is_late || graph->is_in_use(node->link)) {
      deferred_say(&planning->deferred, SAY_ALWAYS,
                   "the kernels of %s will fail\n"
                   "  %s has other device code than it was linked with\n"
                   "  hint: relink %s",
                   node->name, node->changed_library, node->name);
      state->status |= RDCLINK_BARRED;
      continue;
    }
    EACH (member, node->link->members) state_of(*member)->link = NULL;
    state->destroy(node->link->real);
    planning->process->changes++;
    return true;
  }
  return false;
}

static void report_finding(struct planning *planning, const struct finding *finding) {
  const struct node *node = finding->node;
  struct rdclink_state *state = state_of(node);
  const bool waits = node->standing == STANDING_WAITING;
  if (finding_is_refusal(finding)) {
    state->life |= RDCLINK_REFUSED;
    state->status &= ~(unsigned)RDCLINK_WAITING;
    if (waits) state->status |= RDCLINK_WAITING;
  }
  if (finding->bars) state->status |= RDCLINK_BARRED;
  /* Not even its variables may be read, since they can hold the addresses of its functions. */
  if (finding->bars && node->is_barred) state->status |= RDCLINK_AWAITS_SUCCESSOR;
  char *text = finding_text(finding, planning->demangle);
  /* A plugin may yet bring the symbol, so the message waits for a first launch. */
  const bool can_say_later = node->can_bind && !node->root->is_program;
  if (finding->kind == FINDING_UNDEFINED && waits && can_say_later)
    text = atomic_exchange(&state->complaint, text);
  else
    deferred_say(&planning->deferred, finding->kind == FINDING_STALE ? SAY_STALE : SAY_ALWAYS, "%s",
                 text);
  free(text);
}

/* False if the process changed under it, so that it must be tried again. */
static bool try_to_plan(struct planning *planning) {
  struct rdclink_process *process = planning->process;
  if (process->planner && process->planner != &rdclink_own_state) return true;
  struct load_graph *graph = survey_process(process);
  elect_planner(planning, graph);
  if (process->planner != &rdclink_own_state) {
    survey_forget();
    return true;
  }
  if (open_what_is_missing(process, graph, &planning->deferred)) return false;
  if (!questions_prepare(process, graph) || give_up_changed_link(planning, graph)) return false;
  finding_array findings = choose_links(graph);
  const bool done = questions_confirm(process) && carry_out(process, graph, &planning->deferred);
  if (done)
    EACH (finding, findings) report_finding(planning, finding);
  else
    process->changes++;
  RELEASE(findings);
  return done;
}

void plan_process(bool early) {
  /* A program of release 1.1.0 may ask before any initializer. This binary's own will come. */
  if (early) return;
  struct planning planning = {.process = rdclink_own_state.process,
                              .demangle = message_demangler()};
  process_lock(planning.process);
  while (!try_to_plan(&planning)) continue;
  struct rdclink_state *planner = planning.process->planner;
  process_unlock(planning.process);
  deferred_finish(&planning.deferred);
  if (planner && planner != &rdclink_own_state) planner->plan(false);
}
