#include "explain/explain.h"
#include "report/check.h"

static bool is_stateful(const struct module *module) {
  return module_flags(module) & RDCLINK_MODULE_STATEFUL;
}

static const struct module *own_copy(const struct binary *binary, const char *id) {
  EACH (module, binary->subject->modules)
    if (text_equal((*module)->id, id)) return *module;
  return NULL;
}

static bool are_loaded_together(const struct audit *audit, const struct binary *a,
                                const struct binary *b) {
  EACH (root, audit->binaries)
    if (binary_loads(root, a->library) && binary_loads(root, b->library)) return true;
  return false;
}

/* The binary whose image holds the code that `binary` linked. nvcc's link is always its own. */
static const struct binary *image_of(const struct binary *binary) {
  return binary->library->kind == LIBRARY_TABLED ? binary->home : binary;
}

static bool planner_judges(const struct binary *one, const struct binary *other) {
  return one->library->kind == LIBRARY_TABLED && other->library->kind == LIBRARY_TABLED;
}

/* Private copies of a static library in unrelated plugins are sound. */
static void check_covered_twice(const struct audit *audit) {
  struct arena *arena = audit->context->arena;
  struct map modules = {0}, first_cover = {0};
  EACH (binary, audit->binaries)
    EACH (module, binary->subject->modules) map_add(arena, &modules, (*module)->id, *module);
  EACH (binary, audit->binaries) {
    if (!image_of(binary) || (binary->library->kind == LIBRARY_NVCC_LINKED && binary->home &&
                              binary->home->library->kind == LIBRARY_TABLED))
      continue;
    if (binary->library->kind == LIBRARY_NVCC_LINKED && !nvcc_link_is_used(audit, binary)) continue;
    EACH (id, binary->library->covered) {
      const struct module *module = map_get(&modules, *id);
      if (map_add(arena, &first_cover, *id, binary) || !module || !is_stateful(module)) continue;
      const struct binary *first = map_get(&first_cover, *id);
      const bool private =
          own_copy(first, *id) && own_copy(binary, *id) &&
          (!are_loaded_together(audit, first, binary) || library_is_separate(binary->library) ||
           library_is_separate(first->library) ||
           library_hides_module(arena, first->library, module) ||
           library_hides_module(arena, binary->library, module));
      if (image_of(first) == image_of(binary) || private || planner_judges(first, binary)) continue;
      diag_error(audit->context, "two device links cover %s, so its device variables exist twice",
                 module_describe(arena, module));
      diag_detail(audit->context, "one is in %s", image_of(first)->library->path);
      diag_detail(audit->context, "the other is in %s", image_of(binary)->library->path);
      diag_hint(audit->context,
                "build both with rdclink, so that they share one image; put plugins in a group");
    }
  }
}

static const char *cudart_text(struct arena *arena, const struct library *library) {
  if (library_cudart(arena, library) == CUDART_STATIC) return "a static cudart";
  return library->cudart;
}

static bool joins_images(const struct library *library) {
  return library->kind == LIBRARY_UNLINKED ||
         (library->kind == LIBRARY_TABLED && !library->tables.items[0].has_image);
}

static void check_cudart(const struct audit *audit) {
  struct arena *arena = audit->context->arena;
  EACH (user, audit->binaries) {
    const char *own = cudart_text(arena, user->library);
    EACH (binary, audit->binaries) {
      const char *other = cudart_text(arena, binary->library);
      const bool shares = binary->home == user ||
                          (binary_loads(user, binary->library) && joins_images(binary->library));
      if (binary == user || !own || !other || !shares ||
          (text_equal(own, other) && library_is_cudart(own)))
        continue;
      diag_error(audit->context, "mixed cudart: %s has %s, and %s has %s", user->library->path, own,
                 binary->library->path, other);
      diag_hint(audit->context, "link both with the same libcudart.so, as rdclink wrap does");
      break;
    }
  }
}

static void note_shared_stubs(const struct audit *audit, const struct binary *first,
                              const struct binary *second, symbol_list symbols,
                              string_list *names) {
  struct arena *arena = audit->context->arena;
  const bool sees_first = first->global || are_loaded_together(audit, first, second);
  EACH (symbol, symbols) {
    if (!symbol_is_visible(symbol) || !symbol_has_host_side(symbol)) continue;
    /* The planner makes them one, or the later binary finds another key for its own. */
    if (symbol->kind != SYMBOL_KERNEL && planner_judges(first, second)) continue;
    const struct elf_symbol *theirs = library_symbol(arena, first->library, symbol->name);
    if (elf_symbol_is_offered(theirs) && library_exports(arena, second->library, symbol->name) &&
        (sees_first || theirs->bind == STB_GNU_UNIQUE) &&
        library_asks_loader(arena, second->library, symbol->name))
      list_add_once(arena, names, symbol->name);
  }
}

static void check_stubs_of(const struct audit *audit, const struct binary *second) {
  struct context *context = audit->context;
  for (const struct binary *first = audit->binaries.items; first < second; first++) {
    if (!first->home || first->home == second->home ||
        (!first->subject->modules.count && !first->subject->linked_code.count))
      continue;
    string_list names = {0};
    EACH (module, second->subject->modules)
      note_shared_stubs(audit, first, second, module_symbols(*module), &names);
    if (!names.count) continue;
    diag_error(context,
               "the images of %s and %s share a kernel stub or host variable, so one runs the "
               "other's code",
               first->home->library->path, second->home->library->path);
    EACH (name, names) diag_detail(context, "%s", symbol_demangle(context->arena, *name));
    diag_hint(context, "give them one image, or hide these symbols "
                       "(-device-entity-has-hidden-visibility=true, -Wl,-Bsymbolic)");
  }
}

static void check_private_copies(const struct audit *audit, const struct binary *binary) {
  struct arena *arena = audit->context->arena;
  if (binary->subject->linked_code.count <= (subject_image(binary->subject) != NULL)) return;
  struct map variables = {0};
  EACH (other, audit->binaries)
    EACH (module, other->subject->modules) {
      if (!binary_loads(binary, other->library) ||
          (other != binary && library_hides_module(arena, other->library, *module)))
        continue;
      EACH (symbol, module_symbols(*module))
        if (symbol->linkage == LINKAGE_GLOBAL && symbol->is_state)
          map_add(arena, &variables, symbol->name, module_describe(arena, *module));
    }
  EACH (fatbin, binary->subject->linked_code)
    if (variables.entries)
      report_private_copies(audit->context, binary->library->path, fatbin, &variables, false);
}

void check_sharing(const struct audit *audit) {
  EACH (binary, audit->binaries) check_private_copies(audit, binary);
  check_covered_twice(audit);
  check_cudart(audit);
  EACH (binary, audit->binaries)
    if (binary->home) check_stubs_of(audit, binary);
}
