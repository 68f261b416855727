/* A late link serves a binary that needs variables of a link that it cannot join. The driver links
 * its code with copies of those variables. Each is then made undefined in the result, and cudart is
 * told its address in the other link.
 *
 * An address holds for one context, so all this happens at the first use in each. The result is an
 * instance. Two threads may each make one, and then one is thrown away: no lock is held while the
 * driver works, since that may wait for the loader. */
#include <string.h>

#include "runtime/runtime.h"

#pragma GCC visibility push(default)
void __cudaRegisterHostVar(void **handle, const char *name, void *address, size_t size);
#pragma GCC visibility pop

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

enum rdclink_lookup handle_locate(void **handle, bool lasting, const char *name, size_t size,
                                  struct rdclink_location *location) {
  struct proxy *proxy = zeroed(1, sizeof *proxy);
  cudart_register(handle, &(struct rdclink_host_symbol){proxy, name, size, RDCLINK_HOST_VARIABLE});
  handle_announce(handle, lasting);
  return cudart_locate(proxy, location);
}

static const struct rdclink_binding *binding_named(const struct rdclink_late *late,
                                                   const char *name) {
  for (size_t i = 0; i < late->plan.binding_count; i++)
    if (!strcmp(late->plan.bindings[i].name, name)) return &late->plan.bindings[i];
  return NULL;
}

/* A variable that its provider's link has dropped lives in the first late link to need it. */
static enum rdclink_lookup locate_binding(const struct rdclink_late *late,
                                          const struct rdclink_binding *binding, size_t size,
                                          struct rdclink_location *location) {
  const enum rdclink_lookup result = binding->provider
                                         ? binding->provider->locate(binding->name, size, location)
                                         : cudart_locate(binding->host, location);
  if (result != RDCLINK_ABSENT) return result;
  if (!binding->may_be_absent) return RDCLINK_FAILED;
  for (struct rdclink_late *earlier = late->earlier; earlier; earlier = earlier->earlier) {
    const struct rdclink_binding *other = binding_named(earlier, binding->name);
    if (other && other->provider == binding->provider)
      return earlier->locate(earlier, binding->name, size, location);
  }
  return RDCLINK_ABSENT;
}

struct undefined {
  const char *name;
  void *address;
  size_t size;
};
typedef ARRAY(struct undefined) undefined_array;

static void undefine(Elf64_Sym *symbol, const char *name, void *address, undefined_array *list) {
  enum { STO_CUDA_MANAGED = 4 };
  APPEND(*list, (struct undefined){name, address, symbol->st_size});
  symbol->st_shndx = SHN_UNDEF;
  symbol->st_value = 0;
  symbol->st_info = ELF64_ST_INFO(STB_GLOBAL, ELF64_ST_TYPE(symbol->st_info));
  symbol->st_other &= (uint8_t)~STO_CUDA_MANAGED;
}

static bool managed_is_alive(const struct late_symbol *symbol) {
  return symbol->buffer && symbol->buffer == driver_buffer_id(*(void **)symbol->symbol.host);
}

static bool bind_variables(struct late_link *link, struct instance *instance, uint8_t *fatbin,
                           undefined_array *list) {
  const struct rdclink_late_plan *plan = &link->late.plan;
  for (size_t i = 0; i < plan->binding_count; i++) {
    const struct rdclink_binding *binding = &plan->bindings[i];
    Elf64_Sym *symbol = linked_variable(fatbin, binding->name);
    const enum rdclink_lookup result =
        symbol ? locate_binding(&link->late, binding, symbol->st_size, &instance->bound[i])
               : RDCLINK_ABSENT;
    if (result == RDCLINK_FAILED) {
      message_print("the kernels of %s will fail: the address of %s cannot be had from the link "
                    "that it lives in",
                    plan->name, binding->name);
      return false;
    }
    if (result == RDCLINK_FOUND)
      undefine(symbol, binding->name, instance->bound[i].address, list);
    else
      instance->bound[i] = (struct rdclink_location){0};
  }
  for (const struct late_symbol *each = link->symbols; each; each = each->next) {
    Elf64_Sym *symbol = managed_is_alive(each) ? linked_variable(fatbin, each->symbol.name) : NULL;
    if (symbol) undefine(symbol, each->symbol.name, *(void **)each->symbol.host, list);
  }
  return true;
}

static struct instance *instance_create(struct late_link *link, uint64_t context) {
  struct instance *instance = zeroed(1, sizeof *instance);
  instance->context = context;
  instance->bound = zeroed(link->late.plan.binding_count, sizeof *instance->bound);
  uint8_t *fatbin = driver_link(&link->late.plan, NULL, 0);
  undefined_array list = {0};
  if (fatbin && bind_variables(link, instance, fatbin, &list)) {
    instance->wrapper = (struct fatbin_wrapper){FATBIN_WRAPPER_MAGIC, 1, fatbin, NULL};
    instance->handle = __cudaRegisterFatBinary(&instance->wrapper);
    EACH (each, list)
      __cudaRegisterHostVar(instance->handle, each->name, each->address, each->size);
  } else {
    free(fatbin);
  }
  RELEASE(list);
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
    cudart_register(instance->handle, &registered);
    handle_announce(instance->handle, false);
  }
  while (!atomic_compare_exchange_weak(&symbol->proxies, &proxy->next, proxy)) continue;
  return proxy->host;
}

static void fill_in_managed(struct late_link *link, const struct instance *instance) {
  for (struct late_symbol *each = link->symbols; each; each = each->next) {
    struct rdclink_location location;
    if (each->symbol.kind != RDCLINK_HOST_MANAGED || managed_is_alive(each) ||
        cudart_locate(proxy_in(each, instance), &location) != RDCLINK_FOUND)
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
  if (bound) *location = *bound;
  for (const struct late_symbol *each = link->symbols; each && !bound; each = each->next)
    if (each->buffer && !strcmp(each->symbol.name, name)) {
      *location = (struct rdclink_location){*(void **)each->symbol.host, each->symbol.host};
      return RDCLINK_FOUND;
    }
  return bound ? RDCLINK_FOUND : handle_locate(instance->handle, false, name, size, location);
}

/* A variable that no link has yet must outlast the guest, so the late link itself gets it. */
int late_load_guest(struct rdclink_late *late, const void *code, size_t size, void **module) {
  enum {
    CUDA_ERROR_INVALID_CONTEXT = 201,
    CUDA_ERROR_INVALID_SOURCE = 300,
    CUDA_ERROR_NOT_FOUND = 500
  };
  if (!driver_context_id()) return CUDA_ERROR_INVALID_CONTEXT;
  uint8_t *fatbin = driver_link(&late->plan, code, size);
  const char **names = (const char **)zeroed(late->plan.binding_count, sizeof *names);
  void **addresses = (void **)zeroed(late->plan.binding_count, sizeof *addresses);
  undefined_array list = {0};
  int error = fatbin ? 0 : CUDA_ERROR_INVALID_SOURCE;
  for (size_t i = 0; !error && i < late->plan.binding_count; i++) {
    const struct rdclink_binding *binding = &late->plan.bindings[i];
    Elf64_Sym *symbol = linked_variable(fatbin, binding->name);
    if (!symbol) continue;
    struct rdclink_location location = {0};
    enum rdclink_lookup result = locate_binding(late, binding, symbol->st_size, &location);
    if (result == RDCLINK_ABSENT)
      result = late_locate(late, binding->name, symbol->st_size, &location);
    if (result != RDCLINK_FOUND) error = CUDA_ERROR_NOT_FOUND;
    names[list.count] = binding->name;
    addresses[list.count] = location.address;
    undefine(symbol, binding->name, location.address, &list);
  }
  if (!error) error = driver_load(fatbin, names, addresses, list.count, module);
  RELEASE(list);
  free((void *)addresses);
  free((void *)names);
  free(fatbin);
  return error;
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
