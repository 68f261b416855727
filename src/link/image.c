#include "link/image.h"

#include "base/job.h"
#include "base/limits.h"
#include "nvlink/schedule.h"

static slice_list make_slices(struct arena *arena, arch_list archs) {
  slice_list slices = {0};
  FOR_EACH (arch, archs)
    PUSH(arena, slices,
         (struct slice){.arch = *arch,
                        .name = arch_text(arena, CODE_SASS, *arch),
                        .messages = "",
                        .entry = bytes_of_text("")});
  return slices;
}

static bool has_flag(const struct request *request, const char *spellings) {
  FOR_EACH (flag, request->device.nvlink_flags)
    if (text_among(*flag, spellings)) return true;
  return false;
}

/* Code that the link cannot see may use any kernel or variable of a shared library. */
static bool is_open_to_others(const struct scene *scene) {
  return scene->selection->shares || (scene->request->is_library && !scene->request->plugin);
}

static bool make_recipe(const struct scene *scene, uint16_t machine, struct recipe *recipe) {
  struct context *context = scene->context;
  const struct request *request = scene->request;
  *recipe = (struct recipe){.request = request,
                            .selection = scene->selection,
                            .toolkit = scene->toolkit,
                            .machine = machine};
  recipe->prune =
      has_flag(request, "-use-host-info --use-host-info") ||
      (!is_open_to_others(scene) && !has_flag(request, "-ignore-host-info --ignore-host-info"));
  if (!request->no_cache && !recipe_names_files(recipe)) recipe->cache = cache_open(context);
  if (!scene->selection->lto) return true;
  recipe->libnvvm = toolkit_libnvvm(context->arena, scene->toolkit);
  if (recipe->libnvvm) return true;
  diag_error(context, "device LTO needs libnvvm.so, which the toolkit in %s lacks",
             scene->toolkit->root);
  diag_hint(context, "install its libnvvm package, or compile without -dlto");
  return false;
}

static const struct slice *first_failed(slice_list slices) {
  FOR_EACH (slice, slices)
    if (slice->failure) return slice;
  return NULL;
}

static const struct module *module_without_references(const struct selection *selection) {
  FOR_EACH (module, selection->linked)
    if (!(*module)->has_references) return *module;
  return NULL;
}

/* Dead code can fail a link that keeps everything, where nvcc's succeeds. */
static bool link_slices(const struct scene *scene, struct recipe *recipe, arch_list archs,
                        slice_list *slices) {
  struct arena *arena = scene->context->arena;
  *slices = make_slices(arena, archs);
  if (!slices_run(scene->context, recipe, *slices)) return false;
  const struct slice *failed = first_failed(*slices);
  if (!failed || recipe->prune || !slice_failure_is_lasting(failed) ||
      module_without_references(scene->selection) ||
      has_flag(scene->request, "-ignore-host-info --ignore-host-info"))
    return true;
  recipe->prune = true;
  *slices = make_slices(arena, archs);
  return slices_run(scene->context, recipe, *slices);
}

static string_list dropped_kernels(const struct scene *scene, const struct image *image) {
  struct arena *arena = scene->context->arena;
  struct map kept = {0};
  struct module linked = {0};
  fatbin_join(arena, (bytes_list){image->entries.items, 1, 0}, &linked.fatbin);
  const symbol_list symbols = module_symbols(arena, &linked);
  FOR_EACH (symbol, symbols) map_add(arena, &kept, symbol->name, NULL);
  string_list dropped = {0};
  FOR_EACH (module, scene->selection->linked) {
    const symbol_list own = module_symbols(arena, *module);
    FOR_EACH (symbol, own)
      if (symbol->kind == SYMBOL_KERNEL && symbol_is_visible(symbol) &&
          map_add(arena, &kept, symbol->name, NULL))
        PUSH(arena, dropped, symbol->name);
  }
  return dropped;
}

static void warn_of_pruning(struct context *context, const struct image *image) {
  enum { MOST_SHOWN = 5 };
  diag_warning(
      context,
      "the image holds only what host code refers to, because unused device code does not link");
  for (size_t i = 0; i < image->dropped.count && i < MOST_SHOWN; i++)
    diag_detail(context, "dropped the kernel %s",
                symbol_demangle(context->arena, image->dropped.items[i]));
  diag_hint(context, "to see the fault, link with -Xnvlink -ignore-host-info");
}

static void print_commands(struct context *context, const struct recipe *recipe,
                           slice_list slices) {
  FOR_EACH (slice, slices) {
    command_print(context, slice_nvlink_command(context->arena, recipe, slice));
    command_print(context, slice_fatbinary_command(context->arena, recipe, slice));
  }
}

static void hint_at_missing_companion(const struct scene *scene, const struct recipe *recipe,
                                      slice_list slices) {
  const struct module *module = module_without_references(scene->selection);
  const struct slice *failed = first_failed(slices);
  if (failed && slice_failure_is_lasting(failed) && !recipe->prune && module && module->library)
    diag_hint(scene->context, "unused code counts too, because %s has no companion",
              module->library->path);
}

struct image *image_link(const struct scene *scene, uint16_t machine, arch_list archs) {
  struct context *context = scene->context;
  struct image *image = NEW(context->arena, struct image);
  if (!scene->selection->linked.count) return image;
  if (!archs.count) {
    /* Only the driver will link this, at run time, and it explains nothing. */
    explain_duplicates(scene);
    explain_all_undefined(scene);
    return context->errors ? NULL : image;
  }
  struct recipe recipe;
  slice_list slices = make_slices(context->arena, archs);
  if (!make_recipe(scene, machine, &recipe)) return NULL;
  if (context->dry_run) {
    print_commands(context, &recipe, slices);
    return image;
  }
  const bool chose_pruning = recipe.prune;
  if (!link_slices(scene, &recipe, archs, &slices)) return NULL;
  explain_slices(scene, slices);
  hint_at_missing_companion(scene, &recipe, slices);
  uint64_t size = 0;
  FOR_EACH (slice, slices) {
    PUSH(context->arena, image->entries, slice->entry);
    size += slice->entry.size;
  }
  if (size > LIMIT_IMAGE_SIZE) {
    diag_error(context,
               "the image has %ju MiB, over the limit of %d MiB that host code can reach across",
               (uintmax_t)size >> 20, LIMIT_IMAGE_SIZE >> 20);
    diag_hint(context, "link for fewer architectures, or compress with -Xfatbin -compress-all");
  }
  if (context->errors) return NULL;
  image->pruned = recipe.prune && is_open_to_others(scene);
  if (image->pruned) image->dropped = dropped_kernels(scene, image);
  if (image->pruned && !chose_pruning) warn_of_pruning(context, image);
  return image;
}

bool image_is_possible(const struct scene *scene, uint16_t machine, arch_list archs) {
  struct recipe recipe;
  slice_list slices;
  return scene->context->dry_run ||
         (make_recipe(scene, machine, &recipe) && link_slices(scene, &recipe, archs, &slices) &&
          !first_failed(slices));
}
