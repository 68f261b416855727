/* The kernels and variables of a late link, and the routes that lead to them.
 *
 * cudart keeps one meaning for a host address, but each context has an instance of its own. So
 * cudart never learns the real addresses. It knows a kernel by a proxy, one for each instance, and
 * the stand-ins ask here for the proxy of the right context. Whatever else may come back in place
 * of the host address gets a route too: a proxy, a kernel's handle, a managed variable's memory. */
#include "runtime/late/late_link.h"

#include <string.h>

#include "plan/index.h"
#include "runtime/core/link.h"
#include "runtime/core/process.h"
#include "runtime/core/symbols.h"
#include "runtime/late/driver.h"
#include "runtime/late/instances.h"
#include "runtime/late/routes.h"

/* What cudart knows a symbol by in one instance: the proxy's own address, unless it is bound. */
struct proxy {
  const struct instance *instance;
  const void *host;
  const void *_Atomic handle; /* of a kernel, once it has been asked for */
  struct proxy *next;
};

struct late_symbol {
  struct rdclink_host_symbol symbol;
  struct late_link *link;
  bool reads_mirror;
  struct proxy *_Atomic proxies;
  _Atomic uint64_t buffer;           /* of a managed variable, which all contexts share */
  const void *_Atomic managed_proxy; /* in the instance that has it */
  struct late_symbol *next;
};

struct late_link {
  struct rdclink_late late;
  struct instances instances;
  struct index readers; /* the kernels that read a mirror, by key */
  bool all_read;
  struct late_symbol *_Atomic symbols;
};

struct late_route {
  struct rdclink_full_route full;
  struct rdclink_route plain;
  struct late_symbol *symbol;
};

static const void *follow_fully(struct rdclink_full_route *route, const struct rdclink_use *use);

/* A binary of release 1.1.0 does not say what it does with the answer. */
static const void *follow_plainly(struct rdclink_route *plain) {
  struct late_route *route = (void *)((char *)plain - offsetof(struct late_route, plain));
  return follow_fully(&route->full, &(struct rdclink_use){.size = sizeof(struct rdclink_use),
                                                          .kind = RDCLINK_USE_LETS_GO});
}

/* Needs the lock. */
static void add_route(struct late_symbol *symbol, const void *address) {
  struct late_route *route = zeroed(1, sizeof *route);
  *route = (struct late_route){
      {{(const void *)~(uintptr_t)address, NULL}, follow_fully}, {address, follow_plainly}, symbol};
  const struct rdclink_routes *routes = rdclink_own_state.process->routes;
  if (!routes->find(address)) routes->add(&route->full.base);
  routes->add(&route->plain);
}

static void add_alias(struct late_symbol *symbol, const void *address) {
  process_lock(rdclink_own_state.process);
  add_route(symbol, address);
  process_unlock(rdclink_own_state.process);
}

static const struct rdclink_location *
bound_location(const struct late_link *link, const struct instance *instance, const char *name) {
  const struct rdclink_binding *binding = late_binding_named(&link->late, name);
  const struct rdclink_location *location =
      binding ? &instance->bound[binding - link->late.plan.bindings].location : NULL;
  return location && location->host ? location : NULL;
}

static struct proxy *proxy_in(struct late_symbol *symbol, const struct instance *instance) {
  for (struct proxy *each = symbol->proxies; each; each = each->next)
    if (each->instance == instance) return each;
  struct proxy *proxy = zeroed(1, sizeof *proxy);
  const struct rdclink_location *bound =
      bound_location(symbol->link, instance, symbol->symbol.name);
  proxy->instance = instance;
  proxy->host = bound ? bound->host : proxy;
  if (!bound) {
    struct rdclink_host_symbol registered = symbol->symbol;
    registered.host = proxy;
    symbol_register(instance->handle, &registered);
    handle_announce(instance->handle, false);
    if (registered.kind == RDCLINK_HOST_KERNEL) add_alias(symbol, proxy);
  }
  while (!atomic_compare_exchange_weak(&symbol->proxies, &proxy->next, proxy)) continue;
  return proxy;
}

static void *managed_memory(const struct late_symbol *symbol) {
  return *(void **)symbol->symbol.host;
}

static bool managed_is_alive(const struct late_symbol *symbol) {
  return symbol->buffer && symbol->buffer == driver_buffer_id(managed_memory(symbol));
}

static void fill_in_managed(struct late_link *link, const struct instance *instance) {
  for (struct late_symbol *each = link->symbols; each; each = each->next) {
    struct rdclink_location location;
    if (each->symbol.kind != RDCLINK_HOST_MANAGED || managed_is_alive(each) ||
        symbol_locate(proxy_in(each, instance)->host, &location) != RDCLINK_FOUND)
      continue;
    *(void **)each->symbol.host = location.address;
    each->managed_proxy = location.host;
    each->buffer = driver_buffer_id(location.address);
    add_alias(each, location.address);
  }
}

/* `context` is NULL for the current one. NULL if it cannot be had. */
static struct instance *instance_in(struct late_link *link, void *context) {
  const uint64_t id = driver_context_id(context);
  struct instance *instance = NULL;
  if (!id || instances_find(&link->instances, id, &instance)) return instance;
  const struct errand errand = driver_begin_errand(context);
  managed_array managed = {0};
  for (const struct late_symbol *each = link->symbols; each; each = each->next)
    if (managed_is_alive(each))
      APPEND(managed, (struct managed_variable){each->symbol.name, managed_memory(each)});
  instance = instances_add(&link->instances, id, managed);
  if (instance) fill_in_managed(link, instance);
  RELEASE(managed);
  driver_end_errand(errand);
  return instance;
}

/* A CUfunction serves in one context by its nature, and will do where a CUkernel cannot be kept to
 * one. To ask for it loads the kernel, which must come before that. */
static const void *handle_of(struct late_symbol *symbol, struct instance *instance) {
  struct proxy *proxy = proxy_in(symbol, instance);
  if (proxy->handle) return proxy->handle;
  const void *handle = NULL;
  if ((int)CUDART_CALL(cudaGetFuncBySymbol, (word)&handle, (word)proxy->host)) return NULL;
  if (!instance_confine(instance)) return handle;
  if ((int)CUDART_CALL(cudaGetKernel, (word)&handle, (word)proxy->host)) return NULL;
  add_alias(symbol, handle);
  return proxy->handle = handle;
}

/* After a reset, the memory may be that of another variable. */
static const void *follow_managed(const struct late_link *link, const void *address) {
  for (const struct late_symbol *each = link->symbols; each; each = each->next)
    if (each->buffer && (managed_memory(each) == address || each->symbol.host == address))
      return each->managed_proxy;
  return address;
}

static const void *follow_fully(struct rdclink_full_route *route, const struct rdclink_use *use) {
  struct late_symbol *symbol = ((struct late_route *)route)->symbol;
  struct late_link *link = symbol->link;
  if (use->kind == RDCLINK_USE_NAMES) return symbol->symbol.host;
  const bool launches = use->kind == RDCLINK_USE_LAUNCHES;
  struct instance *instance = instance_in(link, launches ? driver_context_of(use->stream) : NULL);
  if (!instance) return NULL;
  if (symbol->symbol.kind == RDCLINK_HOST_MANAGED)
    return follow_managed(link, ((struct late_route *)route)->plain.host);
  const bool has_mirrors = symbol->reads_mirror && instance->mirrors.constants.count;
  if (has_mirrors && !mirrors_prepare(&instance->mirrors, use, link->late.plan.name)) return NULL;
  if (use->kind == RDCLINK_USE_GETS_KERNEL) return handle_of(symbol, instance);
  return proxy_in(symbol, instance)->host;
}

static void late_add(struct rdclink_late *late, const struct rdclink_host_symbol *host) {
  struct late_link *link = (struct late_link *)late;
  struct late_symbol *symbol = zeroed(1, sizeof *symbol);
  symbol->symbol = *host;
  symbol->link = link;
  symbol->reads_mirror = host->kind == RDCLINK_HOST_KERNEL &&
                         (link->all_read || index_first(&link->readers, rdclink_key(host->name)));
  symbol->next = link->symbols;
  link->symbols = symbol;
  add_route(symbol, host->host);
}

static bool late_load(struct rdclink_late *late) {
  const struct instance *instance = instance_in((struct late_link *)late, NULL);
  if (instance) fill_in_managed((struct late_link *)late, instance);
  return instance;
}

static enum rdclink_lookup late_locate(struct rdclink_late *late, const char *name, size_t size,
                                       struct rdclink_location *location) {
  struct late_link *link = (struct late_link *)late;
  const struct instance *instance = instance_in(link, NULL);
  if (!instance) return RDCLINK_FAILED;
  const struct rdclink_location *bound = bound_location(link, instance, name);
  if (bound) {
    *location = *bound;
    return RDCLINK_FOUND;
  }
  for (const struct late_symbol *each = link->symbols; each; each = each->next)
    if (each->buffer && !strcmp(each->symbol.name, name)) {
      *location = (struct rdclink_location){managed_memory(each), each->managed_proxy};
      return RDCLINK_FOUND;
    }
  return symbol_locate_by_name(instance->handle, false, name, size, location);
}

static bool late_notice(struct rdclink_late *late, const struct rdclink_use *use) {
  return mirrors_notice(((struct late_link *)late)->instances.mirrors, use, late->plan.name);
}

void late_watch(struct rdclink_late *late, struct mirrors *mirrors) {
  mirrors_watch(mirrors, &((struct late_link *)late)->instances.mirrors);
  late->watches = true;
}

struct rdclink_late *late_create(const struct rdclink_late_plan *plan) {
  const struct rdclink_full_plan *full = (const struct rdclink_full_plan *)plan;
  struct rdclink_process *process = rdclink_own_state.process;
  struct late_link *link = zeroed(1, sizeof *link);
  link->late = (struct rdclink_late){.size = sizeof link->late,
                                     .plan = *plan,
                                     .earlier = process->last_late,
                                     .add = late_add,
                                     .load = late_load,
                                     .locate = late_locate,
                                     .notice = late_notice};
  link->instances = (struct instances){.late = &link->late, .image = full->image};
  link->all_read = full->all_read;
  for (size_t i = 0; i < full->reader_count; i++)
    index_add(&link->readers, full->readers[i], (struct place){0});
  process->last_late = &link->late;
  if (!process->routes) process->routes = &own_routes;
  return &link->late;
}
