/* A late link is bound to the addresses of other links' variables, and each context has its own
 * `count`, at its own address. So the link is made at its first use in each context. The result is
 * an instance: a fatbin that is registered with cudart, together with those addresses.
 *
 * cudart keeps one meaning for a host address, so it never learns the real ones. It knows a kernel
 * by a proxy, one for each instance, and stand_in.c passes the proxy of the current context.
 *
 * No lock is held while the driver works, since that may wait for the loader. Two threads may each
 * make an instance, and then one is never used. */
#include "runtime/late/instances.h"

#include <string.h>

#include "runtime/core/link.h"
#include "runtime/core/message.h"
#include "runtime/core/symbols.h"
#include "runtime/late/driver.h"
#include "runtime/late/routes.h"

struct instance {
  uint64_t context;
  struct fatbin_wrapper wrapper;
  void **handle;                  /* NULL if it failed */
  struct rdclink_location *bound; /* for each binding; empty where this link has the variable */
  struct instance *next;
};

/* What cudart knows a symbol by in one instance: the proxy's own address, unless it is bound. */
struct proxy {
  const struct instance *instance;
  const void *host;
  struct proxy *next;
};

struct late_symbol {
  struct rdclink_route route;
  struct rdclink_host_symbol symbol;
  struct late_link *link;
  struct proxy *_Atomic proxies;
  _Atomic uint64_t buffer; /* of a managed variable, which all contexts share */
  struct late_symbol *next;
};

struct late_link {
  struct rdclink_late late;
  struct late_symbol *_Atomic symbols;
  struct instance *_Atomic instances;
};

static const struct rdclink_binding *binding_named(const struct rdclink_late *late,
                                                   const char *name) {
  for (size_t i = 0; i < late->plan.binding_count; i++)
    if (!strcmp(late->plan.bindings[i].name, name)) return &late->plan.bindings[i];
  return NULL;
}

/* A variable that its provider's link has dropped lives in the first late link to need it. */
enum rdclink_lookup late_locate_binding(const struct rdclink_late *late,
                                        const struct rdclink_binding *binding, size_t size,
                                        struct rdclink_location *location) {
  const enum rdclink_lookup result = binding->provider
                                         ? binding->provider->locate(binding->name, size, location)
                                         : symbol_locate(binding->host, location);
  if (result != RDCLINK_ABSENT) return result;
  if (!binding->may_be_absent) return RDCLINK_FAILED;
  for (struct rdclink_late *earlier = late->earlier; earlier; earlier = earlier->earlier) {
    const struct rdclink_binding *other = binding_named(earlier, binding->name);
    if (other && other->provider == binding->provider)
      return earlier->locate(earlier, binding->name, size, location);
  }
  return RDCLINK_ABSENT;
}

static bool managed_is_alive(const struct late_symbol *symbol) {
  return symbol->buffer && symbol->buffer == driver_buffer_id(*(void **)symbol->symbol.host);
}

static bool bind_variables(struct late_link *link, struct instance *instance,
                           struct linked_code *code) {
  const struct rdclink_late_plan *plan = &link->late.plan;
  for (size_t i = 0; i < plan->binding_count; i++) {
    const struct rdclink_binding *binding = &plan->bindings[i];
    Elf64_Sym *symbol = linked_code_find(code, binding->name);
    struct rdclink_location location;
    const enum rdclink_lookup result =
        symbol ? late_locate_binding(&link->late, binding, symbol->st_size, &location)
               : RDCLINK_ABSENT;
    if (result == RDCLINK_FAILED) {
      message_print("the kernels of %s will fail: the address of %s cannot be had from the link "
                    "that it lives in",
                    plan->name, binding->name);
      return false;
    }
    if (result == RDCLINK_ABSENT) continue;
    instance->bound[i] = location;
    linked_code_bind(code, symbol, binding->name, location.address);
  }
  /* All contexts share a managed variable, so a later instance takes that of the first. */
  for (const struct late_symbol *each = link->symbols; each; each = each->next) {
    Elf64_Sym *symbol = managed_is_alive(each) ? linked_code_find(code, each->symbol.name) : NULL;
    if (symbol) linked_code_bind(code, symbol, each->symbol.name, *(void **)each->symbol.host);
  }
  return true;
}

static struct instance *instance_create(struct late_link *link, uint64_t context) {
  struct instance *instance = zeroed(1, sizeof *instance);
  instance->context = context;
  instance->bound = zeroed(link->late.plan.binding_count, sizeof *instance->bound);
  struct linked_code code = driver_link(&link->late.plan, NULL, 0);
  if (code.fatbin && bind_variables(link, instance, &code)) {
    instance->wrapper = (struct fatbin_wrapper){FATBIN_WRAPPER_MAGIC, 1, code.fatbin, NULL};
    instance->handle = __cudaRegisterFatBinary(&instance->wrapper);
    EACH (each, code.bound)
      __cudaRegisterHostVar(instance->handle, each->name, each->address, each->size);
    if (loading_is_eager()) handle_announce(instance->handle, true);
  } else {
    free(code.fatbin);
  }
  RELEASE(code.bound);
  return instance;
}

/* NULL if it cannot be had. */
static const struct instance *current_instance(struct late_link *link) {
  const uint64_t context = driver_context_id();
  struct instance *made = NULL;
  for (struct instance *first = link->instances; context;) {
    for (const struct instance *each = first; each; each = each->next)
      if (each->context == context) return each->handle ? each : NULL;
    if (!made) made = instance_create(link, context);
    made->next = first;
    if (atomic_compare_exchange_strong(&link->instances, &first, made)) first = made;
  }
  return NULL;
}

static const struct rdclink_location *
bound_location(const struct late_link *link, const struct instance *instance, const char *name) {
  const struct rdclink_binding *binding = binding_named(&link->late, name);
  const struct rdclink_location *location =
      binding ? &instance->bound[binding - link->late.plan.bindings] : NULL;
  return location && location->host ? location : NULL;
}

static const void *proxy_in(struct late_symbol *symbol, const struct instance *instance) {
  for (const struct proxy *each = symbol->proxies; each; each = each->next)
    if (each->instance == instance) return each->host;
  struct proxy *proxy = zeroed(1, sizeof *proxy);
  const struct rdclink_location *bound =
      bound_location(symbol->link, instance, symbol->symbol.name);
  *proxy = (struct proxy){instance, bound ? bound->host : proxy, symbol->proxies};
  if (!bound) {
    struct rdclink_host_symbol registered = symbol->symbol;
    registered.host = proxy;
    symbol_register(instance->handle, &registered);
    handle_announce(instance->handle, false);
  }
  while (!atomic_compare_exchange_weak(&symbol->proxies, &proxy->next, proxy)) continue;
  return proxy->host;
}

static void fill_in_managed(struct late_link *link, const struct instance *instance) {
  for (struct late_symbol *each = link->symbols; each; each = each->next) {
    struct rdclink_location location;
    if (each->symbol.kind != RDCLINK_HOST_MANAGED || managed_is_alive(each) ||
        symbol_locate(proxy_in(each, instance), &location) != RDCLINK_FOUND)
      continue;
    *(void **)each->symbol.host = location.address;
    each->buffer = driver_buffer_id(location.address);
  }
}

static const struct instance *loaded_instance(struct late_link *link) {
  const struct instance *newest = link->instances, *instance = current_instance(link);
  if (instance && link->instances != newest) fill_in_managed(link, instance);
  return instance;
}

static const void *follow_route(struct rdclink_route *route) {
  struct late_symbol *symbol = (struct late_symbol *)route;
  const struct instance *instance = loaded_instance(symbol->link);
  return instance ? proxy_in(symbol, instance) : NULL;
}

static void late_add(struct rdclink_late *late, const struct rdclink_host_symbol *host) {
  struct late_link *link = (struct late_link *)late;
  struct late_symbol *symbol = zeroed(1, sizeof *symbol);
  symbol->route = (struct rdclink_route){host->host, follow_route};
  symbol->symbol = *host;
  symbol->link = link;
  symbol->next = link->symbols;
  link->symbols = symbol;
  rdclink_own_state.process->routes->add(&symbol->route);
}

static bool late_load(struct rdclink_late *late) {
  const struct instance *instance = current_instance((struct late_link *)late);
  if (instance) fill_in_managed((struct late_link *)late, instance);
  return instance;
}

static enum rdclink_lookup late_locate(struct rdclink_late *late, const char *name, size_t size,
                                       struct rdclink_location *location) {
  struct late_link *link = (struct late_link *)late;
  const struct instance *instance = loaded_instance(link);
  if (!instance) return RDCLINK_FAILED;
  const struct rdclink_location *bound = bound_location(link, instance, name);
  if (bound) {
    *location = *bound;
    return RDCLINK_FOUND;
  }
  for (const struct late_symbol *each = link->symbols; each; each = each->next)
    if (each->buffer && !strcmp(each->symbol.name, name)) {
      *location = (struct rdclink_location){*(void **)each->symbol.host, each->symbol.host};
      return RDCLINK_FOUND;
    }
  return symbol_locate_by_name(instance->handle, false, name, size, location);
}

struct rdclink_late *late_create(const struct rdclink_late_plan *plan) {
  struct rdclink_process *process = rdclink_own_state.process;
  struct late_link *link = zeroed(1, sizeof *link);
  link->late = (struct rdclink_late){sizeof link->late, *plan,     process->last_late,
                                     late_add,          late_load, late_locate};
  process->last_late = &link->late;
  if (!process->routes) process->routes = &own_routes;
  return &link->late;
}
