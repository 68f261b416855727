/* The driver's linker, for a late link that no image fits, and for the reason why a link fails. */
#include "runtime/late/linker.h"

#include <string.h>

#include "runtime/core/message.h"
#include "runtime/core/object.h"
#include "runtime/core/own.h"
#include "runtime/late/driver.h"
#include "runtime/late/entries.h"
#include "runtime/late/renamed.h"

enum input_kind { INPUT_CUBIN, INPUT_PTX, INPUT_FATBIN };

static enum input_kind kind_of_guest(const void *code, size_t size) {
  static const uint32_t fatbin = FATBIN_MAGIC;
  if (size >= SELFMAG && !memcmp(code, ELFMAG, SELFMAG)) return INPUT_CUBIN;
  return size >= sizeof fatbin && !memcmp(code, &fatbin, sizeof fatbin) ? INPUT_FATBIN : INPUT_PTX;
}

/* As 132 for CUDA 13.2: the newest that compiled a module of the binary with this code. Or 0. */
static int release_of(const void *source) {
  const struct object object = object_holding(source);
  struct table_search search = {0};
  if (!table_search_next(&object.space, &search) || !search.table || search.version == 1) return 0;
  return (int)(((const struct rdclink_table_v2 *)search.table)->flags >>
               RDCLINK_TABLE_RELEASE_SHIFT);
}

static bool explain_newer_toolkit(const struct rdclink_late_plan *plan, const char *whose) {
  int version = 0;
  DRIVER(cuDriverGetVersion, int *)(&version);
  const int limit = version / 1000 * 10 + version % 1000 / 10;
  for (size_t i = 0; limit && i < plan->source_count; i++) {
    const int release = release_of(plan->sources[i]);
    if (release <= limit) continue;
    message_print(
        "the kernels %s %s will fail: the driver must link them, and cannot\n"
        "  %s was compiled with CUDA %d.%d, and the driver links code of up to %d.%d\n"
        "  hint: update the driver, or link the program, plugin or group with rdclink, so "
        "that it has an image",
        whose, plan->name, object_name_of(plan->sources[i]), release / 10, release % 10, limit / 10,
        limit % 10);
    return true;
  }
  return false;
}

/* The driver may also pass over such a module, and say nothing. */
static bool explain_missing_code(const struct rdclink_late_plan *plan, const char *whose) {
  const uint32_t architecture = driver_architecture();
  for (size_t i = 0; architecture && i < plan->source_count; i++) {
    if (fatbin_serves(plan->sources[i], architecture)) continue;
    message_print("kernels %s %s will fail: the driver must link them, and cannot\n"
                  "  a module of %s has no code for this GPU, or only LTO IR\n"
                  "  hint: compile it for sm_%u too, or with PTX",
                  whose, plan->name, object_name_of(plan->sources[i]), architecture);
    return true;
  }
  return false;
}

static void explain(const struct rdclink_late_plan *plan, bool is_guest, int error,
                    const char *log) {
  const char *whose = is_guest ? "loaded through" : "of";
  if (explain_newer_toolkit(plan, whose) || explain_missing_code(plan, whose)) return;
  message_print("the kernels %s %s will fail: the driver cannot link them (error %d)%s%s\n"
                "  hint: %s",
                whose, plan->name, error, *log ? "\n  " : "", log,
                setting_is("CUDA_FORCE_PTX_JIT", "1")
                    ? "with CUDA_FORCE_PTX_JIT=1, every module needs PTX"
                    : "`rdclink check` on the binaries names the fault, and its cure");
}

static int add_input(void *linker, enum input_kind kind, const void *code, size_t size,
                     const char *name) {
  return DRIVER(cuLinkAddData_v2, void *, int, const void *, size_t, const char *, unsigned, int *,
                void **)(linker, (int)kind, code, size, name, 0, NULL, NULL);
}

/* `sources` are the plan's, or edited copies of them. */
static struct cubin link_sources(const struct rdclink_late_plan *plan, const void *const *sources,
                                 struct extra_code extra) {
  enum { LOG = 5, LOG_SIZE = 6 };
  char log[400] = "";
  int options[] = {LOG, LOG_SIZE};
  void *values[] = {log, (void *)(uintptr_t)(sizeof log - 1)}, *linker = NULL, *bytes = NULL;
  size_t size = 0;
  int error =
      DRIVER(cuLinkCreate_v2, unsigned, int *, void **, void **)(2, options, values, &linker);
  /* PTX must end with a NUL. */
  char *copy = extra.bytes ? memcpy(zeroed(extra.size + 1, 1), extra.bytes, extra.size) : NULL;
  if (!error && copy)
    error = add_input(linker, kind_of_guest(copy, extra.size), copy, extra.size + 1, "guest");
  for (size_t i = 0; !error && i < plan->source_count; i++)
    error = add_input(linker, INPUT_FATBIN, sources[i], fatbin_size(sources[i]), plan->name);
  if (!error) error = DRIVER(cuLinkComplete, void *, void **, size_t *)(linker, &bytes, &size);
  const struct cubin cubin = !error && bytes ? cubin_copy(bytes, size) : (struct cubin){0};
  if (linker) DRIVER(cuLinkDestroy, void *)(linker);
  free(copy);
  log[strcspn(log, "\n")] = 0;
  if (error) explain(plan, extra.is_guest, error, log);
  return cubin;
}

struct cubin linker_link(const struct rdclink_late_plan *plan, struct extra_code extra) {
  return link_sources(plan, plan->sources, extra);
}

struct cubin linker_link_successor(const struct rdclink_late *late, struct extra_code extra) {
  const struct rdclink_late_plan *plan = &late->plan;
  const void **sources = (const void **)zeroed(plan->source_count, sizeof *sources);
  bool has_all = true;
  for (size_t i = 0; has_all && i < plan->source_count; i++) {
    sources[i] = renamed_source(late, i);
    has_all = sources[i];
  }
  const struct cubin cubin = has_all ? link_sources(plan, sources, extra) : (struct cubin){0};
  for (size_t i = 0; i < plan->source_count; i++)
    if (sources[i] != plan->sources[i]) free((void *)(uintptr_t)sources[i]);
  free((void *)sources);
  return cubin;
}

void linker_examine(struct rdclink_link *link) {
  if (atomic_fetch_or(&link->flags, RDCLINK_LINK_EXAMINED) & RDCLINK_LINK_EXAMINED) return;
  const struct rdclink_late_plan plan = {.name = object_name_of(&rdclink_own_state),
                                         .sources = link->wrapper.sources,
                                         .source_count = link->source_count};
  const struct cubin linked = linker_link(&plan, (struct extra_code){0});
  if (linked.bytes) explain_missing_code(&plan, "of");
  free(linked.bytes);
}
