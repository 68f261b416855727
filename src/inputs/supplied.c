/* The driver defines some device functions when it loads an image, such as cudaGraphSetConditional,
 * and each release adds more. nvlink knows them, so it is asked: it gets a kernel that calls every
 * name in question, and reports those that are really undefined. */
#include "inputs/supplied.h"

#include <string.h>

#include "base/file.h"
#include "base/job.h"
#include "base/path.h"
#include "nvlink/link_job.h"
#include "plan/index.h"

import_list imports_not_in_tables(struct arena *arena, const struct inputs *inputs,
                                  import_list imports, struct map *definers) {
  if (!imports.count) return imports;
  struct index wanted = {0};
  bool *found = arena_alloc(arena, imports.count);
  for (uint32_t i = 0; i < imports.count; i++)
    index_add(&wanted, rdclink_key(imports.items[i]->name), (struct place){.symbol = i});
  EACH (library, inputs->libraries.all)
    EACH (table, (*library)->tables)
      EACH (symbol, table->symbols) {
        const bool is_offered = symbol->flags & RDCLINK_SYMBOL_VISIBLE;
        const struct index_entry *entry = is_offered ? index_first(&wanted, symbol->key) : NULL;
        if (!entry || library_is_separate(*library)) continue;
        found[entry->place.symbol] = true;
        map_add(arena, definers, (*library)->path, *library);
      }
  index_free(&wanted);
  import_list rest = {0};
  for (size_t i = 0; i < imports.count; i++)
    if (!found[i]) PUSH(arena, rest, imports.items[i]);
  return rest;
}

static bool is_ptx_name(const char *name) {
  static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_$";
  return !name[strspn(name, letters)];
}

static const char *write_probe(struct context *context, import_list imports) {
  struct buffer ptx = {.arena = context->arena};
  buffer_format(&ptx, ".version 7.0\n.target sm_50\n.address_size 64\n");
  EACH (import, imports) buffer_format(&ptx, ".extern .func %s();\n", (*import)->name);
  buffer_format(&ptx, ".visible .entry rdclink_probe() {\n");
  EACH (import, imports) buffer_format(&ptx, "call %s;\n", (*import)->name);
  buffer_format(&ptx, "ret;\n}\n");
  return scratch_write(context, "probe.ptx", one_piece(context->arena, buffer_bytes(&ptx)));
}

static string_list undefined_for_nvlink(const struct device_runtime *runtime, import_list imports) {
  struct context *context = runtime->context;
  const struct fatbin *user = &imports.items[0]->users.items[0]->fatbin;
  const struct arch arch = user->entries.items[user->entries.count - 1].arch;
  if (!runtime->toolkit || !path_is_program(runtime->toolkit->ptxas)) return (string_list){0};
  if (!write_probe(context, imports)) return (string_list){0};
  const char *target =
      text_format(context->arena, "-arch=%s", arch_text(context->arena, CODE_SASS, arch));
  /* Before sm_90, nvlink passes over a file of PTX. */
  struct job assembly = {.folder = context->scratch}, job = assembly;
  LIST_ADD(context->arena, assembly.command, runtime->toolkit->ptxas, "-c", target, "probe.ptx",
           "-o", "probe.cubin");
  LIST_ADD(context->arena, job.command, runtime->toolkit->nvlink, target, "probe.cubin", "-o",
           "probed.cubin");
  if (!job_run(context, &assembly) || !job_run(context, &job)) return (string_list){0};
  return nvlink_job_undefined(context->arena,
                              &(struct nvlink_job){.messages = buffer_text(&job.output)});
}

import_list imports_not_supplied(struct device_runtime *runtime, import_list imports) {
  static const bool yes = true, no = false;
  struct arena *arena = runtime->context->arena;
  struct map *supplied = runtime->inputs->supplied;
  import_list unknown = {0}, rest = {0};
  EACH (import, imports) {
    const char *name = (*import)->name;
    if (device_runtime_symbol(runtime, name) || !is_ptx_name(name))
      map_add(arena, supplied, name, &yes);
    if (!map_get(supplied, name)) PUSH(arena, unknown, *import);
  }
  if (unknown.count)
    EACH (name, undefined_for_nvlink(runtime, unknown)) map_add(arena, supplied, *name, &no);
  EACH (import, unknown) map_add(arena, supplied, (*import)->name, &yes);
  EACH (import, imports)
    if (map_get(supplied, (*import)->name) == &no) PUSH(arena, rest, *import);
  return rest;
}
