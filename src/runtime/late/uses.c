/* The stand-ins' side of the routes. A late link may be that of any binary, and its code that of
 * any release, so it is reached only through the records of abi/state.h. */
#include "runtime/late/uses.h"

#include "runtime/core/namesakes.h"
#include "runtime/core/symbols.h"

static struct rdclink_route *route_of(word host) {
  const struct rdclink_process *process = rdclink_own_state.process;
  const struct rdclink_routes *routes = process ? process->routes : NULL;
  return routes ? routes->find((const void *)host) : NULL;
}

bool use_is_late(word host) { return route_of(host); }
bool use_is_full(word host) { return route_of(~host); }
bool use_is_barred(void) { return rdclink_own_state.status & RDCLINK_BARRED; }

word use_fully(word host, const struct rdclink_use *use) {
  struct rdclink_full_route *route = (struct rdclink_full_route *)route_of(~host);
  return route ? (word)route->follow(route, use) : 0;
}

static const char unknown_to_cudart;

static word routed(word host, const struct rdclink_use *use) {
  struct rdclink_route *route = route_of(host);
  if (!route) {
    symbols_note_use(host);
    return host;
  }
  const word proxy = use_is_full(host) ? use_fully(host, use) : (word)route->follow(route);
  return proxy ? proxy : (word)&unknown_to_cudart;
}

word use_variable_address(word host) { return routed(namesakes_key(host), USE(ASKS)); }

word use_kernel(word host, const struct rdclink_use *use) {
  return host && use_is_barred() ? (word)&unknown_to_cudart : routed(host, use);
}

static struct rdclink_late *first_watcher(struct rdclink_late *late) {
  while (late && (late->size <= offsetof(struct rdclink_late, watches) || !late->watches))
    late = late->earlier;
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
