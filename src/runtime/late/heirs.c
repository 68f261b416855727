/* The first route for a host address keeps it. But a kernel may pass from one successor to the
 * next, and back while the newest cannot serve. So it has a list of its heirs, under a key of its
 * own. */
#include "runtime/late/heirs.h"

#include "plan/array.h"
#include "runtime/core/own.h"

static const void *follow_heirs(struct rdclink_full_route *route, const struct rdclink_use *use) {
  const void *host = RDCLINK_KEY_OF_HEIRS(route->base.host), *found = host;
  const struct rdclink_heir *heir = ((struct rdclink_heirs *)route)->newest;
  for (; heir && found == host; heir = heir->older) found = heir->route->follow(heir->route, use);
  return found;
}

void heirs_add(const void *host, struct rdclink_full_route *route) {
  const struct rdclink_routes *routes = rdclink_own_state.process->routes;
  struct rdclink_heirs *heirs = (struct rdclink_heirs *)routes->find(RDCLINK_KEY_OF_HEIRS(host));
  if (!heirs) {
    heirs = zeroed(1, sizeof *heirs);
    heirs->route = (struct rdclink_full_route){{RDCLINK_KEY_OF_HEIRS(host), NULL}, follow_heirs};
    routes->add(&heirs->route.base);
  }
  struct rdclink_heir *heir = zeroed(1, sizeof *heir);
  *heir = (struct rdclink_heir){route, heirs->newest};
  heirs->newest = heir;
}
