#include "inputs/device_runtime.h"

#include "base/path.h"

static const char *find(const struct device_runtime *runtime) {
  struct arena *arena = runtime->context->arena;
  const struct inputs *inputs = runtime->inputs;
  if (inputs->devrt) return inputs->devrt;
  string_list folders = {0};
  if (runtime->toolkit)
    folders = toolkit_library_folders(arena, runtime->toolkit, inputs->machine,
                                      runtime->request->device.target_folder);
  list_append(arena, &folders, inputs->folders);
  return path_search(arena, folders, "libcudadevrt.a");
}

const struct module *device_runtime_module(struct device_runtime *runtime) {
  struct arena *arena = runtime->context->arena;
  if (runtime->sought) return runtime->module;
  runtime->sought = true;
  runtime->path = find(runtime);
  if (!runtime->path) return NULL;
  unit_list units = {0};
  module_list modules = {0};
  problem failure = units_of_file(arena, runtime->path, &units);
  EACH (unit, units)
    if (!failure) failure = modules_read(arena, &unit->elf, runtime->path, &modules);
  if (failure || modules.count != 1) {
    diag_error(runtime->context, "%s is not the device runtime: %s", runtime->path,
               failure ? failure : "it should hold one module");
    return NULL;
  }
  runtime->module = modules.items[0];
  EACH (symbol, module_symbols(runtime->module))
    if (symbol->linkage == LINKAGE_GLOBAL || symbol->linkage == LINKAGE_UNDEFINED)
      map_add(arena, &runtime->symbols, symbol->name, symbol);
  return runtime->module;
}

const struct device_symbol *device_runtime_symbol(struct device_runtime *runtime,
                                                  const char *name) {
  return device_runtime_module(runtime) ? map_get(&runtime->symbols, name) : NULL;
}
