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
  EACH (binary, audit->binaries)
    EACH (module, binary->subject->modules) {
      if (!text_equal((*module)->id, id)) continue;
      if (binary->library->kind != LIBRARY_TABLED &&
          audit_registrar(audit, binary, *module) == link)
        return (struct holder){link, *module};
      if (!found.module || binary == link)
        found = (struct holder){audit_registrar(audit, binary, *module), *module};
    }
  return found;
}

typedef ARRAY(struct holder) holder_list;

static holder_list arrivals_at(const struct audit *audit, const struct binary *link) {
  holder_list arrivals = {0};
  EACH (binary, audit->binaries)
    EACH (module, binary->subject->modules)
      if (binary->library->kind != LIBRARY_TABLED &&
          list_has(link->library->covered, (*module)->id) &&
          !(module_flags(*module) & RDCLINK_MODULE_DEVRT) &&
          audit_registrar(audit, binary, *module) == link)
        PUSH(audit->context->arena, arrivals, (struct holder){binary, *module});
  return arrivals;
}

/* The empty source of a "final" library registers too, but nothing of it can fail. */
static bool can_be_used(const struct module *module) {
  if (module_flags(module) & RDCLINK_MODULE_DEVRT) return false;
  EACH (symbol, module_symbols(module))
    if (symbol->kind == SYMBOL_KERNEL || symbol->is_state) return true;
  return module_flags(module) & RDCLINK_MODULE_LTO_ONLY;
}

bool nvcc_link_is_used(const struct audit *audit, const struct binary *link) {
  EACH (each, arrivals_at(audit, link))
    if (can_be_used(each->module)) return true;
  return false;
}

static bool surely_comes_before(const struct holder *one, const struct holder *other) {
  if (one->binary == other->binary) return one < other;
  return binary_loads(other->binary, one->binary->library) ||
         (one->binary->global && !other->binary->global);
}

static bool have_one_host_side(struct arena *arena, const struct holder *one,
                               const struct holder *other) {
  const struct library *first = one->binary->library, *second = other->binary->library;
  EACH (symbol, module_symbols(one->module)) {
    const bool is_kernel = symbol->kind == SYMBOL_KERNEL && symbol->linkage != LINKAGE_UNDEFINED;
    if ((is_kernel || (symbol_is_data(symbol) && symbol->linkage == LINKAGE_GLOBAL)) &&
        !(library_exports(arena, first, symbol->name) &&
          library_exports(arena, second, symbol->name) &&
          (library_asks_loader(arena, first, symbol->name) ||
           library_asks_loader(arena, second, symbol->name))))
      return false;
  }
  return true;
}

/* It comes when the link is complete, and an earlier copy has registered its host addresses. */
static bool is_harmless(struct arena *arena, holder_list arrivals, const struct holder *copy) {
  size_t copies = 0;
  EACH (each, arrivals) copies += text_equal(each->module->id, copy->module->id);
  if (copies < 2) return false;
  struct map earlier = {0};
  EACH (each, arrivals)
    if (surely_comes_before(each, copy)) map_add(arena, &earlier, each->module->id, each);
  EACH (each, arrivals)
    if (!map_get(&earlier, each->module->id)) return false;
  return have_one_host_side(arena, map_get(&earlier, copy->module->id), copy);
}

static void check_repeats(const struct audit *audit, const struct binary *link) {
  struct context *context = audit->context;
  struct arena *arena = context->arena;
  const holder_list arrivals = arrivals_at(audit, link);
  struct map seen = {0};
  EACH (each, arrivals) {
    if (is_harmless(arena, arrivals, each) || map_add(arena, &seen, each->module->id, each))
      continue;
    const struct holder *first = map_get(&seen, each->module->id);
    diag_error(context,
               "some kernels of %s will fail: a module of its device link registers with it twice",
               link->library->path);
    diag_detail(context, "one copy is %s", module_describe(arena, first->module));
    diag_detail(context, "the other is %s", module_describe(arena, each->module));
    diag_hint(context, "link that source into one of them only, or build both with rdclink");
    return;
  }
}

static void check_link_of(const struct audit *audit, const struct binary *link) {
  struct context *context = audit->context;
  struct holder taken = {0};
  const char *absent = NULL;
  bool has_some = false;
  EACH (id, link->library->covered) {
    const struct holder holder = holder_of(audit, link, *id);
    if (!holder.module)
      absent = *id;
    else if (holder.binary == link)
      has_some |= can_be_used(holder.module);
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
  EACH (binary, audit->binaries) {
    if (binary->library->kind != LIBRARY_NVCC_LINKED) continue;
    check_link_of(audit, binary);
    check_repeats(audit, binary);
  }
}
