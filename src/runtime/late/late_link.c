/* The kernels and variables of a late link, and the routes that lead to them.
 *
 * cudart keeps one meaning for a host address, but each context has an instance of its own. So
 * cudart never learns the real addresses. It knows a kernel by a proxy, one for each instance, and
 * the stand-ins ask here for the proxy of the right context. Whatever else may come back in place
 * of the host address gets a route too: a proxy, a kernel's handle, a managed variable's memory. */
#include "runtime/late/late_link.h"

#include <string.h>

#include "patch/rename.h"
#include "plan/index.h"
#include "runtime/core/alias_names.h"
#include "runtime/core/link.h"
#include "runtime/core/process.h"
#include "runtime/core/symbols.h"
#include "runtime/late/device_settings.h"
#include "runtime/late/driver.h"
#include "runtime/late/heirs.h"
#include "runtime/late/holds.h"
#include "runtime/late/instances.h"
#include "runtime/late/routes.h"
#include "runtime/late/takeover.h"

/* What cudart knows a symbol by in one instance: the proxy's own address, unless it is bound. */
struct proxy {
  const struct instance *instance;
  const void *host;
  const void *_Atomic handle; /* of a kernel, once it has been asked for */
  atomic_uint settings_revision;
  struct proxy *next;
};

struct late_symbol {
  struct rdclink_host_symbol symbol;
  struct late_link *link;
  bool reads_mirror;
  bool is_inherited; /* a kernel that a successor takes over, and that works without it */
  struct proxy *_Atomic proxies;
  struct device_settings settings;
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
  struct late_symbol *_Atomic sought; /* variables that other links have asked for by name */
  struct index due;                   /* the kernels that a successor takes over: see key_of_due */
  struct rdclink_kernel *_Atomic taken;
  atomic_uint visitors; /* threads that are using a successor, which must not be unloaded */
};

struct late_route {
  struct rdclink_full_route full;
  struct rdclink_route plain;
  struct late_symbol *symbol;
};

static const void *follow_fully(struct rdclink_full_route *full, const struct rdclink_use *use);

/* A binary of release 1.1.0 does not say what it does with the answer. */
static const void *follow_plainly(struct rdclink_route *plain) {
  struct late_route *route = (void *)((char *)plain - offsetof(struct late_route, plain));
  return follow_fully(&route->full, &(struct rdclink_use){.size = sizeof(struct rdclink_use),
                                                          .kind = RDCLINK_USE_LETS_GO});
}

static struct late_route *route_create(struct late_symbol *symbol, const void *address) {
  struct late_route *route = zeroed(1, sizeof *route);
  *route = (struct late_route){
      {{(const void *)~(uintptr_t)address, NULL}, follow_fully}, {address, follow_plainly}, symbol};
  return route;
}

/* Needs the lock. */
static void add_route(struct late_symbol *symbol, const void *address) {
  struct late_route *route = route_create(symbol, address);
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
    if (registered.kind == RDCLINK_HOST_KERNEL && symbol->link->late.succession)
      holds_copy_settings(symbol->symbol.host, proxy);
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
  unsigned use = link->late.use;
  if (use == RDCLINK_LATE_UNUSED)
    atomic_compare_exchange_strong(&link->late.use, &use, RDCLINK_LATE_USED);
  if (use == RDCLINK_LATE_RETIRED || !id || instances_find(&link->instances, id, &instance))
    return instance;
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
  proxy->handle = handle;
  return handle;
}

/* After a reset, the memory may be that of another variable. */
static const void *follow_managed(const struct late_link *link, const void *address) {
  for (const struct late_symbol *each = link->symbols; each; each = each->next)
    if (each->buffer && (managed_memory(each) == address || each->symbol.host == address))
      return each->managed_proxy;
  return address;
}

/* The same, once it serves there. */
static struct instance *serving_instance(struct late_link *link, void *context, bool complains) {
  struct instance *instance = instance_in(link, context);
  const struct rdclink_succession *succession = link->late.succession;
  if (!instance || !succession || instance->serves || succession->is_superseded) return instance;
  const struct errand errand = driver_begin_errand(context);
  const bool serves = takeover_complete(&link->instances, instance, link->taken, complains);
  driver_end_errand(errand);
  return serves ? instance : NULL;
}

/* Until a successor has taken over, its newcomers have made nothing, and the old kernel is right.
 */
static bool can_stay_old(const struct late_symbol *symbol) {
  const struct rdclink_succession *succession = symbol->link->late.succession;
  if (!succession || !symbol->is_inherited) return false;
  return !succession->has_taken_over && !succession->must_serve;
}

/* Launches in the other contexts must come by here again, to get it. */
static void note_setting(struct late_symbol *symbol, const struct rdclink_use *use) {
  if (device_settings_note(&symbol->settings, use) && symbol->proxies->next)
    symbol->link->late.revision++;
}

static const void *follow_symbol(const struct late_route *route, const struct rdclink_use *use) {
  struct late_symbol *symbol = route->symbol;
  struct late_link *link = symbol->link;
  void *context = use->kind == RDCLINK_USE_LAUNCHES ? driver_context_of(use->stream) : NULL;
  struct instance *instance = serving_instance(link, context, !can_stay_old(symbol));
  if (!instance) return can_stay_old(symbol) ? symbol->symbol.host : NULL;
  if (symbol->symbol.kind == RDCLINK_HOST_MANAGED) return follow_managed(link, route->plain.host);
  const bool has_mirrors = symbol->reads_mirror && instance->mirrors.constants.count;
  if (has_mirrors && !mirrors_prepare(&instance->mirrors, use, link->late.plan.name)) return NULL;
  struct proxy *proxy = proxy_in(symbol, instance);
  if (use->kind == RDCLINK_USE_SET_FOR_DEVICE)
    note_setting(symbol, use);
  else
    device_settings_apply(&symbol->settings, proxy->host, context, &proxy->settings_revision);
  if (use->kind == RDCLINK_USE_GETS_KERNEL) return handle_of(symbol, instance);
  if (use->holds_in && !has_mirrors && !link->late.succession)
    *use->holds_in = driver_context_id(context);
  return proxy->host;
}

/* Several binaries of the link may each have a host address for one kernel: see kernel_copies.c. */
static const void *address_among(const struct rdclink_kernel *known,
                                 const struct late_symbol *symbol) {
  for (; known; known = known->next) {
    if (strncmp(known->name, symbol->symbol.name, strlen(known->name)) != 0) continue;
    for (const struct late_symbol *each = symbol->link->symbols; each; each = each->next)
      if (each->symbol.host == known->host && !strcmp(each->symbol.name, symbol->symbol.name))
        return known->host;
  }
  return symbol->symbol.host;
}

static const void *follow_fully(struct rdclink_full_route *full, const struct rdclink_use *use) {
  const struct late_route *route = (struct late_route *)full;
  struct late_link *link = route->symbol->link;
  if (use->kind == RDCLINK_USE_NAMES) return address_among(use->kernels, route->symbol);
  if (!link->late.succession) return follow_symbol(route, use);
  link->visitors++;
  const void *found = follow_symbol(route, use);
  link->visitors--;
  return found;
}

static struct late_symbol *symbol_create(struct late_link *link,
                                         const struct rdclink_host_symbol *host,
                                         struct late_symbol *_Atomic *list) {
  struct late_symbol *symbol = zeroed(1, sizeof *symbol);
  symbol->symbol = *host;
  symbol->link = link;
  symbol->reads_mirror =
      host->kind == RDCLINK_HOST_KERNEL &&
      (link->all_read || index_first(&link->readers, rename_plain_key(host->name)));
  while (!atomic_compare_exchange_weak(list, &symbol->next, symbol)) continue;
  return symbol;
}

/* The members of a successor may have routes from a late link that they had before. */
static void late_add(struct rdclink_late *late, const struct rdclink_host_symbol *host) {
  struct late_link *link = (struct late_link *)late;
  struct late_symbol *symbol = symbol_create(link, host, &link->symbols);
  add_route(symbol, host->host);
  if (late->succession) heirs_add(host->host, &route_create(symbol, host->host)->full);
}

static uint64_t key_of_due(struct rdclink_due due) { return due.key ^ (uintptr_t)due.binary; }

static void late_take_over(struct rdclink_late *late, const struct rdclink_state *binary,
                           const struct rdclink_kernel *kernel) {
  struct late_link *link = (struct late_link *)late;
  const struct rdclink_due due = {binary, rdclink_key(kernel->name)};
  if (!index_first(&link->due, key_of_due(due))) return;
  struct rdclink_kernel *taken = zeroed(1, sizeof *taken);
  *taken = (struct rdclink_kernel){kernel->host, kernel->name, link->taken};
  link->taken = taken;
  const struct rdclink_host_symbol host = {(void *)(uintptr_t)kernel->host,
                                           alias_in_late(late, binary, kernel->name), 0,
                                           RDCLINK_HOST_KERNEL};
  struct late_symbol *symbol = symbol_create(link, &host, &link->symbols);
  symbol->is_inherited = true;
  heirs_add(kernel->host, &route_create(symbol, kernel->host)->full);
}

static bool late_admit(struct rdclink_late *late) {
  struct late_link *link = (struct late_link *)late;
  link->visitors++;
  const bool serves = serving_instance(link, NULL, true);
  link->visitors--;
  return serves;
}

static bool late_load(struct rdclink_late *late) {
  struct late_link *link = (struct late_link *)late;
  link->visitors++;
  const struct instance *instance = instance_in(link, NULL);
  if (instance) fill_in_managed(link, instance);
  link->visitors--;
  return instance;
}

static enum rdclink_lookup locate_in_instance(struct late_link *link,
                                              const struct instance *instance, const char *name,
                                              size_t size, struct rdclink_location *location) {
  const struct rdclink_location *bound = bound_location(link, instance, name);
  if (bound) {
    *location = *bound;
    return RDCLINK_FOUND;
  }
  if (!cubin_find(instance->code->cubin, name).exists) return RDCLINK_ABSENT;
  for (const struct late_symbol *each = link->symbols; each; each = each->next)
    if (each->buffer && !strcmp(each->symbol.name, name)) {
      *location = (struct rdclink_location){managed_memory(each), each->managed_proxy};
      return RDCLINK_FOUND;
    }
  struct late_symbol *sought = link->sought;
  while (sought && strcmp(sought->symbol.name, name) != 0) sought = sought->next;
  if (!sought)
    sought =
        symbol_create(link, &(struct rdclink_host_symbol){NULL, name, size, RDCLINK_HOST_VARIABLE},
                      &link->sought);
  return symbol_locate(proxy_in(sought, instance)->host, location);
}

static enum rdclink_lookup late_locate(struct rdclink_late *late, const char *name, size_t size,
                                       struct rdclink_location *location) {
  struct late_link *link = (struct late_link *)late;
  link->visitors++;
  const struct instance *instance = instance_in(link, NULL);
  enum rdclink_lookup result = late->use == RDCLINK_LATE_RETIRED ? RDCLINK_ABSENT : RDCLINK_FAILED;
  if (instance) result = locate_in_instance(link, instance, name, size, location);
  link->visitors--;
  return result;
}

static uint8_t *late_code(struct rdclink_late *late) {
  const struct unbound_code *code = instances_code(&((struct late_link *)late)->instances);
  return code ? code->cubin.bytes : NULL;
}

static bool late_retire(struct rdclink_late *late, bool unloads) {
  struct late_link *link = (struct late_link *)late;
  unsigned use = RDCLINK_LATE_UNUSED;
  if (atomic_compare_exchange_strong(&late->use, &use, RDCLINK_LATE_RETIRED)) return true;
  if (use == RDCLINK_LATE_RETIRED || !unloads) return use == RDCLINK_LATE_RETIRED;
  late->use = RDCLINK_LATE_RETIRED;
  if (!link->visitors) instances_unload(&link->instances);
  return true;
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
                                     .notice = late_notice,
                                     .retire = late_retire,
                                     .code = late_code,
                                     .succession = full->succession,
                                     .take_over = late_take_over,
                                     .admit = late_admit};
  link->instances = (struct instances){.late = &link->late, .image = full->image};
  link->all_read = full->all_read;
  for (size_t i = 0; i < full->reader_count; i++)
    index_add(&link->readers, full->readers[i], (struct place){0});
  for (size_t i = 0; full->succession && i < full->succession->kernel_count; i++)
    index_add(&link->due, key_of_due(full->succession->kernels[i]), (struct place){0});
  process->last_late = &link->late;
  if (!process->routes) process->routes = &own_routes;
  return &link->late;
}
