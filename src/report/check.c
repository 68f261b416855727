/* Whether every module has a link, and code for the GPU. */
#include "report/check.h"

/* An image that is up to date leaves a library out only where joining would do harm. */
static bool is_kept_apart(const struct audit *audit, const struct binary *binary) {
  EACH (holder, audit->binaries)
    if (holder->home == holder && holder->library->kind == LIBRARY_TABLED &&
        binary_loads(holder, binary->library))
      return true;
  return false;
}

static void check_covered(const struct audit *audit, const struct binary *binary) {
  struct context *context = audit->context;
  const bool tabled = binary->library->kind == LIBRARY_TABLED;
  /* Only a program could have had an image of its libraries. */
  const bool misses_image = binary->is_linked_at_start && binary->global &&
                            audit->binaries.items[0].library->dynamic.is_program &&
                            !subject_image(audit->binaries.items[0].subject) &&
                            !is_kept_apart(audit, binary);
  module_list uncovered = {0};
  EACH (module, binary->subject->modules)
    if (tabled ? misses_image : !audit_registrar(audit, binary, *module))
      PUSH(context->arena, uncovered, *module);
  if (!uncovered.count) return;
  diag_error(context, "no device link covers %s",
             module_describe(context->arena, uncovered.items[0]));
  if (uncovered.count > 1) diag_detail(context, "nor %zu more of its modules", uncovered.count - 1);
  diag_detail(context, "%s",
              tabled ? "it works, but the driver links it at each start, which takes over a "
                       "millisecond for each module"
                     : "it will fail to load");
  diag_hint(context, "link the program with rdclink wrap; for a plugin, add --plugin");
}

/* A GPU also runs the code that was built for it alone. */
static bool runs_on(const struct fatbin *fatbin, struct arch gpu) {
  return fatbin_choose(fatbin, (struct arch){gpu.number, 'a'}, false);
}

static const struct fatbin *image_for(const struct binary *home, struct arch gpu) {
  const struct table *table = home ? subject_image(home->subject) : NULL;
  if (table) return runs_on(&table->image, gpu) ? &table->image : NULL;
  if (home)
    EACH (fatbin, home->subject->linked_code)
      if (runs_on(fatbin, gpu)) return fatbin;
  return NULL;
}

static void check_gpu(const struct audit *audit, const struct binary *binary, struct arch gpu) {
  struct arena *arena = audit->context->arena;
  const char *name = NULL, *has = NULL, *target = arch_text(arena, CODE_SASS, gpu);
  if (binary_binds_image(binary, &gpu)) return;
  /* Without machine code in the image, the driver links the modules. */
  EACH (module, binary->subject->modules) {
    if (name || image_for(binary->home, gpu) || runs_on(&(*module)->fatbin, gpu)) continue;
    name = module_describe(arena, *module);
    has = fatbin_describe(arena, &(*module)->fatbin);
  }
  EACH (fatbin, binary->subject->linked_code) {
    if (binary->library->kind != LIBRARY_PLAIN || !fatbin->entries.count || image_for(binary, gpu))
      continue;
    name = binary->library->path;
    has = fatbin_describe(arena, fatbin);
  }
  if (!name) return;
  diag_error(audit->context, "no code for %s: %s has %s", target, name, has);
  diag_hint(audit->context, "build %s for %s, or with PTX", binary->library->path, target);
}

void check_process(struct context *context, const struct survey *survey, arch_list gpus) {
  EACH (subject, survey->subjects)
    if (!subject->library)
      diag_error(context, "%s is not a program or a shared library", subject->path);
  if (context->errors) return;
  const struct audit audit = audit_open(context, survey);
  EACH (binary, audit.binaries) {
    check_covered(&audit, binary);
    EACH (gpu, gpus) check_gpu(&audit, binary, *gpu);
  }
  check_images(&audit);
  check_links(&audit, gpus);
  check_registration(&audit);
  check_offload(&audit);
  check_sharing(&audit);
}
