/* A program may launch a plugin's kernel, as in cudaLaunchKernel(dlsym(plugin, "step"), ...). So
 * each launch in each binary must ask: is this the host address of a late link's kernel? One hash
 * table for the process answers that. Launches read it without a lock, so entries are never
 * removed, and a table that is outgrown is never freed. */
#include "runtime/late/routes.h"

#include "plan/array.h"

struct route_table {
  struct route_table *smaller; /* a launch may still be reading it */
  size_t count, slot_count;
  struct rdclink_route *_Atomic slots[];
};

static struct route_table *_Atomic route_table;

static struct rdclink_route *_Atomic *route_slot(struct route_table *table, const void *host) {
  for (size_t at = (uintptr_t)host * 0x9e3779b97f4a7c15U >> 32;; at++) {
    struct rdclink_route *_Atomic *slot = &table->slots[at & (table->slot_count - 1)];
    const struct rdclink_route *route = *slot;
    if (!route || route->host == host) return slot;
  }
}

static struct route_table *with_room(struct route_table *old) {
  if (old && 2 * old->count < old->slot_count) return old;
  const size_t slot_count = old ? 4 * old->slot_count : 64;
  struct route_table *table = zeroed(1, sizeof *table + slot_count * sizeof(void *));
  table->smaller = old;
  table->slot_count = slot_count;
  for (size_t i = 0; old && i < old->slot_count; i++) {
    struct rdclink_route *route = old->slots[i];
    if (route) *route_slot(table, route->host) = route;
  }
  table->count = old ? old->count : 0;
  return table;
}

/* As with cudart, the first to register an address keeps it. The process's lock is held. */
static void route_add(struct rdclink_route *route) {
  struct route_table *table = with_room(route_table);
  route_table = table;
  struct rdclink_route *_Atomic *slot = route_slot(table, route->host);
  if (*slot) return;
  *slot = route;
  table->count++;
}

static struct rdclink_route *route_find(const void *host) {
  struct route_table *table = route_table;
  struct rdclink_route *route = table ? *route_slot(table, host) : NULL;
  return route && route->host == host ? route : NULL;
}

const struct rdclink_routes own_routes = {sizeof own_routes, route_add, route_find};
