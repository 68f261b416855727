/* The planner asks two things that no table can tell: has a link been used, and was a library
 * opened with RTLD_GLOBAL? Only dlsym knows the second, and may not be called with the lock.
 *
 * So a plan takes each library that is not known to be global for local, as most are. Afterwards
 * the lock is given up to ask about those. If one has become global, the plan is made again. */
#include "runtime/core/questions.h"

#include <string.h>

#include "runtime/core/link.h"
#include "runtime/core/loader.h"
#include "runtime/core/survey.h"

static struct {
  bool was_sought, has_started;
  int (*get_context)(void **);
  int (*get_loading_mode)(int *);
} driver;

static uint32_t round_number; /* counts plans */
static node_array guessed;    /* the nodes that this plan took for local */

bool questions_has_driver(const struct load_graph *graph) {
  return graph_find(graph, "libcuda.so.1");
}

static bool driver_has_started(void) {
  enum { CUDA_ERROR_NOT_INITIALIZED = 3 };
  void *context;
  if (driver.was_sought && !driver.has_started)
    driver.has_started =
        !driver.get_context || driver.get_context(&context) != CUDA_ERROR_NOT_INITIALIZED;
  return driver.has_started;
}

/* Whether every use of the image would have passed through a stand-in of one of its members. */
static bool uses_are_noted(const struct planned_link *link) {
  enum { LAZY = 2 };
  int mode = 0;
  EACH (member, link->members)
    if (!(*member)->can_bind) return false;
  if (rdclink_own_state.process->has_stray_uses || !driver.get_loading_mode) return false;
  return !driver.get_loading_mode(&mode) && mode == LAZY;
}

static bool is_in_use(const struct planned_link *link) {
  const struct rdclink_late *late = link->real;
  if (link->is_late) return !rdclink_late_is_full(late) || late->use == RDCLINK_LATE_USED;
  const struct rdclink_link *real = link->real;
  if (real->lasting || !driver.has_started) return real->lasting;
  if (link_in_use(real)) return true;
  return real->holder && real->handle && !uses_are_noted(link);
}

bool questions_known_global(const struct node *node) {
  return node->table && (state_of(node)->status & RDCLINK_GLOBAL);
}

static bool has_become_global(const struct node *node) {
  if (!node->table || questions_known_global(node)) return node->table;
  if (loaded_of(node)->asked_in != round_number) APPEND(guessed, (struct node *)(uintptr_t)node);
  loaded_of(node)->asked_in = round_number;
  return false;
}

static bool is_plain_definition(const Elf64_Sym *symbol) {
  const int type = ELF64_ST_TYPE(symbol->st_info);
  if (symbol->st_shndx == SHN_UNDEF || symbol->st_shndx == SHN_ABS) return false;
  return ELF64_ST_BIND(symbol->st_info) == STB_GLOBAL && (type == STT_FUNC || type == STT_OBJECT);
}

static void note_global(struct node *node) {
  struct rdclink_state *state = state_of(node);
  const bool was_known = atomic_fetch_or(&state->status, RDCLINK_GLOBAL) & RDCLINK_GLOBAL;
  if (!was_known && rdclink_state_is_full(state))
    node->global_since = state->global_since = survey_clock();
}

/* Marks the node's state if the global scope has its symbols. One that an earlier library has too
 * tells nothing. Without the lock the library can be closed, so each name is copied first. Returns
 * whether the graph still holds. */
static bool ask_loader(struct rdclink_process *process, struct node *node) {
  const struct object object = loaded_of(node)->object;
  const Elf64_Sym *symbols;
  for (size_t i = object_symbols(&object, &symbols); i-- > 1;) {
    if (!is_plain_definition(&symbols[i])) continue;
    char *name = strdup(object.strings + symbols[i].st_name);
    if (!name) out_of_memory();
    const uint32_t pause = survey_pause(process);
    void *scope = loader_open(NULL, RTLD_LAZY);
    const uintptr_t found = scope ? (uintptr_t)loader_symbol(scope, name) : 0;
    free(name);
    if (!survey_resume(process, pause)) return false;
    if (found && found != object.base + symbols[i].st_value) continue;
    if (found) note_global(node);
    break;
  }
  return true;
}

static bool find_driver(struct rdclink_process *process) {
  const uint32_t pause = survey_pause(process);
  const uintptr_t get_context = loader_driver_function("cuCtxGetCurrent"),
                  get_loading_mode = loader_driver_function("cuModuleGetLoadingMode");
  const bool holds = survey_resume(process, pause);
  driver.get_context = (int (*)(void **))get_context;
  driver.get_loading_mode = (int (*)(int *))get_loading_mode;
  driver.was_sought = true;
  return holds;
}

/* A program has its own copy of a library's variable, so there that shows as defined. */
static key_array host_imports(const struct node *node) {
  const struct object *object = &loaded_of(node)->object;
  const Elf64_Sym *symbols;
  key_array keys = {0};
  for (size_t i = object_symbols(object, &symbols); i-- > 1;) {
    const bool may_be_copy = node->is_program && ELF64_ST_TYPE(symbols[i].st_info) == STT_OBJECT;
    if (symbols[i].st_shndx == SHN_UNDEF || (may_be_copy && !node->table))
      APPEND(keys, rdclink_key(object->strings + symbols[i].st_name));
  }
  return keys;
}

static key_array host_exports(const struct node *node) {
  const struct object *object = &loaded_of(node)->object;
  const Elf64_Sym *symbols;
  key_array keys = {0};
  for (size_t i = object_symbols(object, &symbols); i-- > 1;)
    if (is_plain_definition(&symbols[i]))
      APPEND(keys, rdclink_key(object->strings + symbols[i].st_name));
  return keys;
}

bool questions_prepare(struct rdclink_process *process, struct load_graph *graph) {
  const bool needs_driver = graph->placed && !driver.was_sought && questions_has_driver(graph);
  if (needs_driver && !find_driver(process)) return false;
  /* A library becomes global as its own dlopen ends, so asking once now saves most second plans. */
  EACH (link, graph->changed)
    for (size_t i = (*link)->old_members; i < (*link)->members.count; i++) {
      struct node *member = (*link)->members.items[i];
      if (!member->is_global && !ask_loader(process, member)) return false;
    }
  round_number++;
  graph->is_in_use = is_in_use;
  graph->host_imports = host_imports;
  graph->host_exports = host_exports;
  graph->has_become_global = has_become_global;
  graph->launches_possible = driver_has_started();
  return true;
}

bool questions_confirm(struct rdclink_process *process) {
  node_array nodes = guessed;
  guessed = (node_array){0};
  bool holds = true, were_local = true;
  EACH (node, nodes) {
    holds = holds && ask_loader(process, *node);
    if (holds && questions_known_global(*node)) were_local = false;
  }
  RELEASE(nodes);
  return holds && were_local;
}
