/* nvcc's device link counts the modules that register with it, and gives cudart nothing until the
 * last has come. If one never does, every launch of the others fails. If one comes twice, the count
 * is full too early, and the last is lost. */
#include "report/check.h"

struct holder {
  const struct binary *binary;
  const struct module *module;
};

/* Where several binaries hold the module, one whose copy registers with `link` comes first. */
static struct holder holder_of(const struct audit *audit, const struct binary *link,
                               const char *id) {
  struct holder found = {0};
  FOR_EACH (binary, audit->binaries)
    FOR_EACH (module, binary->subject->modules) {
      if (!text_equal((*module)->id, id)) continue;
      if (binary->library->kind != LIBRARY_TABLED &&
          audit_registrar(audit, binary, *module) == link)
        return (struct holder){link, *module};
      if (!found.module || binary == link)
        found = (struct holder){audit_registrar(audit, binary, *module), *module};
    }
  return found;
}

static module_list arrivals_at(const struct audit *audit, const struct binary *link) {
  module_list arrivals = {0};
  FOR_EACH (binary, audit->binaries)
    FOR_EACH (module, binary->subject->modules)
      if (binary->library->kind != LIBRARY_TABLED &&
          !(module_flags(*module) & RDCLINK_MODULE_DEVRT) &&
          list_has(link->library->covered, (*module)->id) &&
          audit_registrar(audit, binary, *module) == link)
        PUSH(audit->context->arena, arrivals, *module);
  return arrivals;
}

bool nvcc_link_is_used(const struct audit *audit, const struct binary *link) {
  return arrivals_at(audit, link).count;
}

static void check_repeats(const struct audit *audit, const struct binary *link) {
  struct context *context = audit->context;
  const module_list arrivals = arrivals_at(audit, link);
  struct map seen = {0};
  FOR_EACH (module, arrivals) {
    if (map_add(context->arena, &seen, (*module)->id, *module)) continue;
    diag_error(context,
               "some kernels of %s will fail: a module of its device link registers with it twice",
               link->library->path);
    diag_detail(context, "one copy is %s",
                module_describe(context->arena, map_get(&seen, (*module)->id)));
    diag_detail(context, "the other is %s", module_describe(context->arena, *module));
    diag_hint(context, "link that source into one of them only, or build both with rdclink");
    return;
  }
}

static void check_link_of(const struct audit *audit, const struct binary *link) {
  struct context *context = audit->context;
  struct holder taken = {0};
  const char *absent = NULL;
  bool has_some = false;
  FOR_EACH (id, link->library->covered) {
    const struct holder holder = holder_of(audit, link, *id);
    if (!holder.module)
      absent = *id;
    else if (holder.binary == link)
      has_some |= !(module_flags(holder.module) & RDCLINK_MODULE_DEVRT);
    else if (holder.binary)
      taken = holder;
  }
  if (has_some && taken.module) {
    diag_error(context, "the kernels of %s will fail: %s takes the registration of %s away from it",
               link->library->path, taken.binary->library->path,
               module_describe(context->arena, taken.module));
    diag_hint(context, "link that source into one of them only, or build both with rdclink");
  }
  if (has_some && absent) {
    const char *source = module_source(context->arena, absent);
    diag_error(
        context,
        "the kernels of %s will fail: its device link covers %s, which no loaded binary holds",
        link->library->path, source ? source : absent);
    diag_hint(context, "if --as-needed dropped its library, link that with -Wl,--no-as-needed, or "
                       "use rdclink wrap");
  }
}

void check_registration(const struct audit *audit) {
  FOR_EACH (binary, audit->binaries) {
    if (binary->library->kind != LIBRARY_NVCC_LINKED) continue;
    check_link_of(audit, binary);
    check_repeats(audit, binary);
  }
}
