/* A late link is bound to the addresses of other links' variables, and each context has its own
 * `count`, at its own address. So the link is bound at its first use in each context. The result is
 * an instance: a cubin that is registered with cudart, together with those addresses. A green
 * context has the variables of its primary one, and so gets the same instance.
 *
 * No lock is held while the driver works, since that may wait for the loader. Two threads may each
 * make an instance, and then one is never used. */
#include "runtime/late/instances.h"

#include <string.h>

#include "runtime/core/link.h"
#include "runtime/core/message.h"
#include "runtime/core/symbols.h"
#include "runtime/late/driver.h"
#include "runtime/late/linker.h"

struct unbound_code {
  uint32_t architecture;
  struct cubin cubin;
  struct unbound_code *next;
};

/* The instance of one context. */
struct seat {
  uint64_t context;
  struct instance *instance;
  struct seat *next;
};

const struct rdclink_binding *late_binding_named(const struct rdclink_late *late,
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
    const struct rdclink_binding *other = late_binding_named(earlier, binding->name);
    if (other && other->provider == binding->provider)
      return earlier->locate(earlier, binding->name, size, location);
  }
  return RDCLINK_ABSENT;
}

static const struct unbound_code *code_among(const struct unbound_code *each,
                                             uint32_t architecture) {
  while (each && each->architecture != architecture) each = each->next;
  return each;
}

/* Whoever forces the driver to compile PTX wants to see that this works. */
static const struct unbound_code *code_for_current_gpu(struct instances *instances) {
  const uint32_t architecture = driver_architecture();
  struct unbound_code *first = instances->codes;
  if (code_among(first, architecture)) return code_among(first, architecture);
  struct cubin cubin = {0};
  if (instances->image && !setting_is("CUDA_FORCE_PTX_JIT", "1"))
    cubin = cubin_in_image(instances->image, architecture);
  if (!cubin.bytes) cubin = linker_link(&instances->late->plan, NULL, 0);
  if (!cubin.bytes) return NULL;
  struct unbound_code *code = zeroed(1, sizeof *code);
  *code = (struct unbound_code){architecture, cubin, first};
  while (!atomic_compare_exchange_weak(&instances->codes, &code->next, code))
    if (code_among(code->next, architecture)) return code_among(code->next, architecture);
  return code;
}

static void explain_lost_variable(const struct rdclink_late_plan *plan,
                                  const struct rdclink_binding *binding) {
  message_print("the kernels of %s will fail\n"
                "  the address of %s cannot be had from the link that it lives in\n"
                "  hint: %s",
                plan->name, binding->name,
                binding->may_be_absent
                    ? "that link has failed too: see its message, or the first CUDA error"
                    : "its linker may have removed it. Link its binary with -Xnvlink "
                      "-ignore-host-info");
}

/* NULL if one cannot be found. */
static struct bound_variable *locate_bindings(const struct rdclink_late *late, struct cubin cubin) {
  struct bound_variable *bound = zeroed(late->plan.binding_count, sizeof *bound);
  for (size_t i = 0; i < late->plan.binding_count; i++) {
    const struct rdclink_binding *binding = &late->plan.bindings[i];
    const struct cubin_variable variable = cubin_find(cubin, binding->name);
    if (!variable.exists || late_binding_named(late, binding->name) != binding) continue;
    struct rdclink_location location;
    const enum rdclink_lookup result = late_locate_binding(late, binding, variable.size, &location);
    if (result == RDCLINK_FOUND)
      bound[i] = (struct bound_variable){location, driver_buffer_id(location.address)};
    if (result != RDCLINK_FAILED) continue;
    explain_lost_variable(&late->plan, binding);
    free(bound);
    return NULL;
  }
  return bound;
}

static bool are_bound_alike(const struct instance *one, const struct instance *other,
                            size_t count) {
  for (size_t i = 0; i < count; i++)
    if (one->bound[i].location.address != other->bound[i].location.address ||
        one->bound[i].buffer != other->bound[i].buffer)
      return false;
  return one->code == other->code;
}

/* cudart reads the cubin and the names only when it loads them. */
static void bind_variable(struct instance *instance, const char *name, void *address) {
  const struct cubin cubin = {(uint8_t *)(uintptr_t)instance->wrapper.fatbin, 0};
  const struct cubin_variable variable = cubin_find(cubin, name);
  if (!variable.exists || variable.is_constant) return;
  if (!variable.is_managed && !instance->local_name)
    name = instance->local_name = memcpy(zeroed(strlen(name) + 1, 1), name, strlen(name));
  cubin_undefine(cubin, name);
  __cudaRegisterHostVar(instance->handle, name, address, variable.size);
}

static bool find_mirrors(struct instances *instances, struct instance *instance) {
  const struct rdclink_late_plan *plan = &instances->late->plan;
  for (size_t i = 0; i < plan->binding_count; i++) {
    const struct rdclink_binding *binding = &plan->bindings[i];
    const void *original = instance->bound[i].location.address;
    const struct cubin_variable variable = cubin_find(instance->code->cubin, binding->name);
    if (!original || !variable.is_constant) continue;
    struct rdclink_location mirror;
    if (symbol_locate_by_name(instance->handle, false, binding->name, variable.size, &mirror)) {
      message_print("the kernels of %s will fail\n  the driver cannot load them\n"
                    "  hint: look for an earlier CUDA error, and run `rdclink doctor`",
                    plan->name);
      return false;
    }
    mirrors_add(&instance->mirrors, binding,
                (struct mirrored){mirror.address, original, variable.size});
  }
  if (!instance->mirrors.constants.count) return true;
  mirrors_watch(&instance->mirrors, &instances->mirrors);
  instances->late->watches = true;
  return true;
}

/* All contexts share a managed variable, so a later instance takes that of the first. */
static bool register_instance(struct instances *instances, struct instance *instance,
                              managed_array managed) {
  const struct rdclink_late_plan *plan = &instances->late->plan;
  const struct cubin cubin = cubin_copy(instance->code->cubin.bytes, instance->code->cubin.size);
  instance->wrapper = (struct fatbin_wrapper){FATBIN_WRAPPER_MAGIC, 1, cubin.bytes, NULL};
  instance->handle = __cudaRegisterFatBinary(&instance->wrapper);
  for (size_t i = 0; i < plan->binding_count; i++)
    if (instance->bound[i].location.address)
      bind_variable(instance, plan->bindings[i].name, instance->bound[i].location.address);
  EACH (variable, managed) bind_variable(instance, variable->name, variable->address);
  if (loading_is_eager()) handle_announce(instance->handle, true);
  return find_mirrors(instances, instance);
}

bool instances_find(const struct instances *instances, uint64_t context, struct instance **found) {
  const struct seat *seat = instances->seats;
  while (seat && seat->context != context) seat = seat->next;
  if (seat) *found = seat->instance;
  return seat;
}

/* Not yet registered. NULL if it cannot be had. */
static struct instance *describe_instance(struct instances *instances) {
  const struct unbound_code *code = code_for_current_gpu(instances);
  struct bound_variable *bound = code ? locate_bindings(instances->late, code->cubin) : NULL;
  if (!bound) return NULL;
  struct instance *instance = zeroed(1, sizeof *instance);
  instance->code = code;
  instance->bound = bound;
  return instance;
}

struct instance *instances_add(struct instances *instances, uint64_t context,
                               managed_array managed) {
  struct instance *wanted = describe_instance(instances);
  struct seat *seat = zeroed(1, sizeof *seat);
  seat->context = context;
  seat->next = instances->seats;
  do {
    seat->instance = wanted;
    for (const struct seat *each = seat->next; each; each = each->next) {
      const bool is_alike =
          wanted && each->instance &&
          are_bound_alike(wanted, each->instance, instances->late->plan.binding_count);
      if (is_alike || each->context == context) seat->instance = each->instance;
    }
    const bool is_new = wanted && seat->instance == wanted && !wanted->handle;
    if (is_new && !register_instance(instances, wanted, managed)) seat->instance = wanted = NULL;
  } while (!atomic_compare_exchange_strong(&instances->seats, &seat->next, seat));
  if (wanted && !wanted->handle) {
    free(wanted->bound);
    free(wanted);
  }
  return seat->instance;
}

/* The driver would load a kernel's handle in any context, bound to this context's variables. It
 * reads their names again for each, so with a wrong name it fails instead. Under eager loading that
 * would fail the making of the context. */
bool instance_confine(struct instance *instance) {
  if (!instance->local_name) return true;
  if (driver_loads_eagerly()) return false;
  *instance->local_name = '?';
  return true;
}
