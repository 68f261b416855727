/* The stand-ins' side of the routes. A late link may be that of any binary, and its code that of
 * any release, so it is reached only through the records of abi/state.h. */
#include "runtime/late/uses.h"

#include <sched.h>
#include <string.h>

#include "plan/graph.h"
#include "runtime/core/message.h"
#include "runtime/core/namesakes.h"
#include "runtime/core/object.h"
#include "runtime/core/symbols.h"

static struct rdclink_route *route_of(word key) {
  const struct rdclink_process *process = rdclink_own_state.process;
  const struct rdclink_routes *routes = process ? process->routes : NULL;
  return routes ? routes->find((const void *)key) : NULL;
}

static struct rdclink_route *heirs_of(word host) {
  return route_of((word)RDCLINK_KEY_OF_HEIRS(host));
}

bool use_is_late(word host) { return route_of(host) || heirs_of(host); }
bool use_is_full(word host) { return route_of(~host) || heirs_of(host); }
bool use_may_yield(void) { return rdclink_own_state.status & RDCLINK_MAY_YIELD; }

/* A successor's own message names only the binary that brought it. */
static void explain_wait(const char *newcomer) {
  static atomic_bool has_explained;
  if (has_explained) return;
  const char *own = name_of_file(object_name_of(&rdclink_own_state));
  if (strcmp(own, newcomer) != 0 && !atomic_exchange(&has_explained, true))
    message_print(
        "the kernels of %s will fail\n"
        "  they are linked with those of %s, since function pointers may pass between them\n"
        "  hint: see the message about %s, or run them before that is opened",
        own, newcomer, newcomer);
}

/* Without its successor, what this binary makes could be called by a kernel that is not fit to. */
static bool awaits_successor(void) {
  if (!(rdclink_own_state.status & RDCLINK_AWAITS_SUCCESSOR)) return false;
  struct rdclink_late *successor = rdclink_own_state.successor;
  if (successor && successor->admit(successor)) return false;
  if (successor && !own_is_alone) explain_wait(successor->succession->name);
  return true;
}

bool use_is_barred(void) {
  return (rdclink_own_state.status & RDCLINK_BARRED) || awaits_successor();
}

static word follow_any(struct rdclink_route *route, word host, const struct rdclink_use *use) {
  struct rdclink_full_route *full = (struct rdclink_full_route *)route;
  return full ? (word)full->follow(full, use) : host;
}

word use_fully(word host, const struct rdclink_use *use) {
  const word inherited = follow_any(heirs_of(host), host, use);
  return inherited == host ? follow_any(route_of(~host), host, use) : inherited;
}

static const char unknown_to_cudart;

static word routed(word host, const struct rdclink_use *use) {
  struct rdclink_route *route = route_of(host);
  word found = use_fully(host, use);
  if (found == host && route && !route_of(~host)) found = (word)route->follow(route);
  if (found == host) symbols_note_use(host);
  return found || !host ? found : (word)&unknown_to_cudart;
}

word use_variable_address(word host) {
  return awaits_successor() ? (word)&unknown_to_cudart : routed(namesakes_key(host), USE(ASKS));
}

word use_kernel(word host, const struct rdclink_use *use) {
  return host && use_is_barred() ? (word)&unknown_to_cudart : routed(host, use);
}

/* To follow a route may itself complete a takeover, so the launch is counted only afterwards. */
word use_begin_launch(word host, const struct rdclink_use *use) {
  for (;; sched_yield()) {
    const unsigned turn = rdclink_own_state.turn;
    if (turn % 2) continue;
    const word found = use_kernel(host, use);
    rdclink_own_state.launching++;
    if (rdclink_own_state.turn == turn) return found;
    use_end_launch();
  }
}

void use_end_launch(void) { rdclink_own_state.launching--; }

static struct rdclink_late *first_watcher(struct rdclink_late *late) {
  while (late && !(rdclink_late_is_full(late) && late->watches)) late = late->earlier;
  return late;
}

bool use_is_watched(void) {
  return rdclink_own_state.process && first_watcher(rdclink_own_state.process->last_late);
}

bool use_announce(const struct rdclink_use *use) {
  struct rdclink_late *late = rdclink_own_state.process ? rdclink_own_state.process->last_late : 0;
  for (; (late = first_watcher(late)); late = late->earlier)
    if (!late->notice(late, use)) return false;
  return true;
}
