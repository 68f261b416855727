/* A late link is bound to the addresses of other links' variables, and each context has its own
 * `count`, at its own address. So the link is bound at its first use in each context. The result is
 * an instance: a cubin that is registered with cudart, together with those addresses. A green
 * context has the variables of its primary one, and so gets the same instance.
 *
 * No lock is held while the driver works, since that may wait for the loader. Two threads may each
 * make an instance, and then one is never used. */
#include "runtime/late/instances.h"

#include <stdio.h>
#include <string.h>

#include "runtime/core/link.h"
#include "runtime/core/message.h"
#include "runtime/core/symbols.h"
#include "runtime/late/driver.h"
#include "runtime/late/entries.h"
#include "runtime/late/linker.h"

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

/* What its provider calls it. */
static const char *lent_name(const struct rdclink_late *late,
                             const struct rdclink_binding *binding) {
  const struct rdclink_succession *succession = rdclink_succession_of(late);
  if (!succession || !succession->lent_names) return binding->name;
  return succession->lent_names[binding - late->plan.bindings];
}

static const struct rdclink_binding *binding_to(const struct rdclink_late *late,
                                                const struct rdclink_state *provider,
                                                const char *name) {
  for (size_t i = 0; i < late->plan.binding_count; i++) {
    const struct rdclink_binding *each = &late->plan.bindings[i];
    if (each->provider == provider && !strcmp(lent_name(late, each), name)) return each;
  }
  return NULL;
}

/* A variable that its provider's link has dropped lives in the first late link to need it. */
enum rdclink_lookup late_locate_binding(const struct rdclink_late *late,
                                        const struct rdclink_binding *binding, size_t size,
                                        struct rdclink_location *location) {
  const char *name = lent_name(late, binding);
  const enum rdclink_lookup result = binding->provider
                                         ? binding->provider->locate(name, size, location)
                                         : symbol_locate(binding->host, location);
  if (result != RDCLINK_ABSENT) return result;
  if (!binding->may_be_absent) return RDCLINK_FAILED;
  for (struct rdclink_late *earlier = late->earlier; earlier; earlier = earlier->earlier) {
    const struct rdclink_binding *other = binding_to(earlier, binding->provider, name);
    if (!other) continue;
    const enum rdclink_lookup there = earlier->locate(earlier, other->name, size, location);
    /* A successor that fails has no variable, and the next may do better. */
    const bool is_successor = rdclink_succession_of(earlier);
    if (there == RDCLINK_FOUND || (there == RDCLINK_FAILED && !is_successor)) return there;
  }
  return RDCLINK_ABSENT;
}

static const struct unbound_code *code_among(const struct unbound_code *each,
                                             uint32_t architecture) {
  while (each && each->architecture != architecture) each = each->next;
  return each;
}

#define RESERVED_ROOM "rdclink_room_for_old_constants"

/* The linker fills the bank in the order of its inputs. Few sizes, so that the driver's cache hits.
 */
static struct cubin link_around_claims(const struct rdclink_late *late, claim_array *claims) {
  size_t room = 0;
  const bool has_claims = elders_find_claims(late->succession, claims);
  EACH (claim, *claims)
    if (claim->offset + claim->size > room) room = (claim->offset + claim->size + 255) / 256 * 256;
  char text[160];
  const int size = snprintf(text, sizeof text,
                            ".version 6.0\n.target sm_50\n.address_size 64\n"
                            ".visible .const .align 4 .b8 " RESERVED_ROOM "[%zu];\n",
                            room);
  struct cubin cubin = {0};
  if (has_claims)
    cubin =
        linker_link_successor(late, (struct extra_code){room ? text : NULL, (size_t)size, false});
  const struct cubin_variable reserved =
      cubin.bytes && room ? cubin_find(cubin, RESERVED_ROOM) : (struct cubin_variable){0};
  if (has_claims && (!cubin.bytes || (reserved.size == room && !reserved.offset))) return cubin;
  message_print("the kernels of %s will fail\n"
                "  old function pointers lead to code whose constants cannot be put in place\n"
                "  hint: link the older binary with -Xfatbin -compress=false, or open this one "
                "before the GPU is used",
                late->plan.name);
  free(cubin.bytes);
  return (struct cubin){0};
}

/* Whoever forces the driver to compile PTX wants to see that this works. */
const struct unbound_code *instances_code(struct instances *instances) {
  const struct rdclink_late *late = instances->late;
  struct unbound_code made = {driver_architecture(), .next = instances->codes};
  if (code_among(made.next, made.architecture)) return code_among(made.next, made.architecture);
  if (instances->image && !setting_is("CUDA_FORCE_PTX_JIT", "1"))
    made.cubin = cubin_in_image(instances->image, made.architecture);
  if (!made.cubin.bytes)
    made.cubin = late->succession ? link_around_claims(late, &made.claims)
                                  : linker_link(&late->plan, (struct extra_code){0});
  if (!made.cubin.bytes) {
    RELEASE(made.claims);
    return NULL;
  }
  struct unbound_code *code = memcpy(zeroed(1, sizeof made), &made, sizeof made);
  while (!atomic_compare_exchange_weak(&instances->codes, &code->next, code))
    if (code_among(code->next, made.architecture)) return code_among(code->next, made.architecture);
  return code;
}

static void explain_lost_variable(const struct rdclink_late_plan *plan,
                                  const struct rdclink_binding *binding) {
  message_print("the kernels of %s will fail\n"
                "  the address of %s cannot be had from the image that it lives in\n"
                "  hint: %s",
                plan->name, binding->name,
                binding->may_be_absent
                    ? "that image has failed too: see its message, or the first CUDA error"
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
    if (result == RDCLINK_ABSENT && late->succession) late->succession->is_lasting = true;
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

/* Whether another mirror fills some of these bytes. The same constant may be claimed twice. */
static bool collides(mirrored_array constants, struct mirrored wanted, bool *is_there) {
  EACH (each, constants) {
    const char *one = each->to, *other = wanted.to;
    if (one >= other + wanted.size || other >= one + each->size) continue;
    *is_there = one == other && each->from == wanted.from;
    return !*is_there;
  }
  return false;
}

static bool mirror_claims(const struct rdclink_late *late, struct instance *instance) {
  struct rdclink_location room, original;
  const size_t size = cubin_find(instance->code->cubin, RESERVED_ROOM).size;
  if (symbol_locate_by_name(instance->handle, false, RESERVED_ROOM, size, &room)) return false;
  EACH (claim, instance->code->claims) {
    bool is_there = false;
    if (elder_locate(&claim->symbol, claim->size, &original)) return false;
    const struct mirrored wanted = {(char *)room.address + claim->offset, original.address,
                                    claim->size};
    if (collides(instance->mirrors.constants, wanted, &is_there)) {
      message_print(
          "the kernels of %s will fail\n"
          "  old function pointers lead into two images, and another constant is where one "
          "expects %s\n  hint: make it __device__, or open %s before the GPU is used",
          late->plan.name, claim->symbol.name, late->plan.name);
      return false;
    }
    const struct rdclink_binding *binding = late_binding_named(late, claim->symbol.name_in_heir);
    if (!is_there) mirrors_add(&instance->mirrors, claim->symbol.name, binding, wanted);
  }
  return true;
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
    mirrors_add(&instance->mirrors, lent_name(instances->late, binding), binding,
                (struct mirrored){mirror.address, original, variable.size});
  }
  if (instance->code->claims.count && !mirror_claims(instances->late, instance)) return false;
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
  const struct unbound_code *code = instances_code(instances);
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

void instances_unload(struct instances *instances) {
  instances->late->watches = false;
  for (const struct seat *seat = instances->seats; seat; seat = seat->next) {
    struct instance *instance = seat->instance;
    if (!instance || !instance->handle) continue;
    __cudaUnregisterFatBinary(instance->handle);
    instance->handle = NULL;
    free((void *)(uintptr_t)instance->wrapper.fatbin);
    free(instance->bound);
  }
  for (struct unbound_code *code = instances->codes; code; code = code->next) {
    free(code->cubin.bytes);
    RELEASE(code->claims);
  }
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
