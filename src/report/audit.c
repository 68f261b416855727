/* Gives the planner the process that the files would make. They are opened in the order given, the
 * first globally, and each is taken to have used the GPU before the next is opened. */
#include <string.h>

#include "base/path.h"
#include "plan/adoptions.h"
#include "plan/choose.h"
#include "report/check.h"

/* From the C++ runtime, whose header is not C. */
demangler __cxa_demangle;

bool binary_loads(const struct binary *binary, const struct library *library) {
  EACH (each, binary->closure)
    if (*each == library) return true;
  return false;
}

/* The registration code binds no compressed image. */
bool binary_binds_image(const struct binary *binary, const struct arch *gpu) {
  if (binary->late_image)
    EACH (entry, binary->late_image->entries)
      if (entry->kind == CODE_SASS && !fatbin_entry_is_compressed(entry) &&
          (!gpu || arch_serves(CODE_SASS, entry->arch, *gpu)))
        return true;
  return false;
}

const struct binary *audit_registrar(const struct audit *audit, const struct binary *binary,
                                     const struct module *module) {
  struct arena *arena = audit->context->arena;
  const char *name = text_format(arena, REGISTER_PREFIX "%s", module->id);
  const bool own = list_has(binary->library->covered, module->id);
  if (own && !library_asks_loader(arena, binary->library, name)) return binary;
  EACH (other, audit->binaries) {
    if (!other->global && !binary_loads(other, binary->library) &&
        !binary_loads(binary, other->library))
      continue;
    if (library_exports(arena, other->library, name)) return other;
  }
  return own ? binary : NULL;
}

struct staging {
  struct audit *audit;
  struct load_graph graph;
  bool is_outdated;   /* it is the view of the code of release 1.0.0, which plans only for itself */
  struct map nodes;   /* from a library's path to its first node */
  struct map cudarts; /* one string for each name */
};

static struct binary *binary_of(const struct audit *audit, const struct library *library) {
  EACH (binary, audit->binaries)
    if (binary->library == library) return binary;
  return NULL;
}

/* The definition that the loader would bind the library's reference to stands for its address. */
static const void *host_address_of(const struct staging *staging, const struct library *library,
                                   const struct binary *opened, const char *name) {
  struct arena *arena = staging->audit->context->arena;
  if (!library_asks_loader(arena, library, name)) return library_symbol(arena, library, name);
  EACH (node, staging->graph.nodes) {
    const struct library *other = (*node)->subject;
    const struct elf_symbol *symbol = (*node)->table ? library_symbol(arena, other, name) : NULL;
    if (symbol && symbol->section != SHN_UNDEF &&
        ((*node)->is_global || symbol->bind == STB_GNU_UNIQUE || binary_loads(opened, other)))
      return symbol;
  }
  return NULL;
}

static void find_hosts(const struct staging *staging, struct node *node,
                       const struct binary *opened) {
  const void **hosts = (const void **)arena_alloc(staging->audit->context->arena,
                                                  node->v2->host_count * sizeof *hosts);
  EACH_MODULE (module, node)
    EACH_SYMBOL (each, module)
      if ((place_symbol(each)->flags & RDCLINK_SYMBOL_STATE) && place_symbol(each)->detail)
        hosts[place_symbol(each)->detail - 1] =
            host_address_of(staging, node->subject, opened, place_name(each));
  node->hosts = hosts;
}

static void read_table(struct staging *staging, struct node *node, const struct table *table) {
  struct arena *arena = staging->audit->context->arena;
  const struct library *library = node->subject;
  const bool shared = library_cudart(arena, library) == CUDART_SHARED;
  node->is_outdated = !table->v2 && !staging->is_outdated;
  if (table->v2 && staging->is_outdated)
    node->unreadable = "is too new for a binary that rdclink 1.0.0 linked\n  hint: link that again";
  if (node->is_outdated || node->unreadable) return;
  const char *cudart = library->cudart ? library->cudart : "";
  map_add(arena, &staging->cudarts, cudart, cudart);
  node->table = table->whole;
  node->v2 = table->v2;
  node->cudart = shared ? map_get(&staging->cudarts, cudart) : (const void *)library;
  node->standing = STANDING_FREE;
  node->can_bind = shared && node->v2;
}

static void stage_library(struct staging *staging, const struct library *library, bool global) {
  for (size_t i = 0; !map_get(&staging->nodes, library->path) || (i && i < library->tables.count);
       i++) {
    struct node *node = graph_add(&staging->graph);
    map_add(staging->audit->context->arena, &staging->nodes, library->path, node);
    node->object = library;
    node->subject = (void *)(uintptr_t)library;
    node->name = library->path;
    node->is_program = library->dynamic.is_program;
    node->is_global = global;
    graph_name(&staging->graph, node, library->file);
    if (library->tables.count) read_table(staging, node, &library->tables.items[i]);
  }
}

static bool exports_name(const struct node *node, const char *name) {
  struct arena brief = {0};
  bool is_offered = false;
  EACH (symbol, elf_file_host_symbols(&brief, &((const struct library *)node->subject)->elf))
    is_offered |= text_equal(symbol->name, name) && elf_symbol_is_offered(symbol);
  arena_free(&brief);
  return is_offered;
}

static void stage_opening(struct staging *staging, const struct binary *opened) {
  struct load_graph *graph = &staging->graph;
  const size_t first = graph->nodes.count;
  EACH (library, opened->closure)
    stage_library(staging, *library, opened->global && opened->library->dynamic.is_program);
  EACH (library, opened->closure) {
    const struct library *group = map_get(&staging->audit->survey->groups, (*library)->path);
    if (group) stage_library(staging, group, false);
  }
  for (size_t i = first; i < graph->nodes.count; i++) {
    struct node *node = graph->nodes.items[i];
    EACH (need, ((const struct library *)node->subject)->needs)
      if (map_get(&staging->nodes, (*need)->path))
        APPEND(node->needs, map_get(&staging->nodes, (*need)->path));
    if (node->v2) find_hosts(staging, node, opened);
  }
  graph_complete(graph);
  adoptions_settle(graph, first, exports_name);
}

/* The lines after the first are indented already. */
static void report_lines(struct context *context, const char *text) {
  const string_list lines = text_split(context->arena, text, '\n');
  diag_error(context, "%s", lines.items[0]);
  for (size_t i = 1; i < lines.count; i++)
    diag_detail(context, "%s", lines.items[i] + strspn(lines.items[i], " "));
}

static void note_finding(const struct staging *staging, const struct finding *finding) {
  struct context *context = staging->audit->context;
  struct binary *binary = binary_of(staging->audit, finding->node->subject);
  if (finding->kind == FINDING_STALE) {
    binary->stale_library = finding->name;
    return;
  }
  char *text = finding_text(finding, __cxa_demangle);
  arena_defer(context->arena, free, text);
  /* A later file may bring the symbol. */
  if (finding->kind == FINDING_UNDEFINED && finding->node->standing == STANDING_WAITING)
    binary->complaint = text;
  else
    report_lines(context, text);
}

static const struct module *module_at(const struct audit *audit, struct place place) {
  const struct binary *binary = binary_of(audit, place.node->subject);
  EACH (module, binary->subject->modules)
    if (text_equal((*module)->id, place_name(place))) return *module;
  struct fatbin copy;
  EACH (table, binary->library->tables)
    if (table->whole == place.node->table &&
        !fatbin_read(audit->context->arena, table->modules.items[place.module].copy, &copy))
      return module_of_fatbin(audit->context->arena, copy, binary->library->path);
  return NULL;
}

static void note_driver_link(struct audit *audit, const struct binary *member,
                             const struct planned_link *link) {
  struct arena *arena = audit->context->arena;
  struct driver_link noted = {.member = member, .is_successor = link->is_successor};
  EACH (place, link->modules) {
    const struct module *module = module_at(audit, *place);
    if (module)
      PUSH(arena, noted.modules, module_with_aliases(arena, module, place->node, link->aliases));
  }
  if (noted.modules.count) PUSH(arena, audit->driver_links, noted);
}

/* A program has its own copy of a library's variable, so there that shows as defined. */
static key_array host_imports(const struct node *node) {
  struct arena brief = {0};
  key_array keys = {0};
  EACH (symbol, elf_file_host_symbols(&brief, &((const struct library *)node->subject)->elf)) {
    const bool may_be_copy = node->is_program && symbol->type == STT_OBJECT && !node->table;
    if (symbol->section == SHN_UNDEF || may_be_copy) APPEND(keys, rdclink_key(symbol->name));
  }
  arena_free(&brief);
  return keys;
}

static key_array host_exports(const struct node *node) {
  struct arena brief = {0};
  key_array keys = {0};
  EACH (symbol, elf_file_host_symbols(&brief, &((const struct library *)node->subject)->elf))
    if (elf_symbol_is_offered(symbol) && symbol->bind == STB_GLOBAL)
      APPEND(keys, rdclink_key(symbol->name));
  arena_free(&brief);
  return keys;
}

static bool has_run(const struct planned_link *link) { return link->real; }

static bool is_opened_globally(const struct audit *audit, const struct binary *binary) {
  EACH (path, audit->survey->global)
    if (path_is_same(*path, binary->library->path)) return true;
  return false;
}

static void plan_staged(struct staging *staging) {
  finding_array findings = choose_links(&staging->graph);
  EACH (finding, findings) note_finding(staging, finding);
  RELEASE(findings);
  EACH (succession, staging->graph.successions)
    if (!succession->has_members && succession->newcomers.count)
      note_driver_link(staging->audit,
                       binary_of(staging->audit, succession->newcomers.items[0]->subject),
                       succession->link);
}

static void plan_all(struct audit *audit, bool is_outdated) {
  struct staging staging = {
      .audit = audit,
      .graph = {.is_in_use = has_run, .host_imports = host_imports, .host_exports = host_exports},
      .is_outdated = is_outdated};
  EACH (opened, audit->binaries) {
    if (!opened->subject->named) continue;
    stage_opening(&staging, opened);
    plan_staged(&staging);
    EACH (link, staging.graph.changed) (*link)->real = *link;
    if (is_opened_globally(audit, opened))
      EACH (library, opened->closure)
        ((struct node *)map_get(&staging.nodes, (*library)->path))->is_global = true;
  }
  /* As at a first launch, a binary that waits looks again. */
  plan_staged(&staging);
  EACH (binary, audit->binaries) {
    const struct node *node = map_get(&staging.nodes, binary->library->path);
    if (!node || !node->table) continue;
    if (node->standing == STANDING_WAITING) report_lines(audit->context, binary->complaint);
    const struct planned_link *link = node->link;
    if (!link) continue;
    if (link->image_of)
      binary->late_image =
          &subject_image(binary_of(audit, link->image_of->subject)->subject)->image;
    if (link->holder)
      binary->home = binary_of(audit, link->holder->subject);
    else if (node == link->members.items[link->members.count - 1])
      note_driver_link(audit, binary, link);
    binary->is_linked_at_start = !link->holder && !link->is_late;
  }
  graph_free(&staging.graph);
}

struct audit audit_open(struct context *context, const struct survey *survey) {
  struct arena *arena = context->arena;
  struct audit audit = {.context = context, .survey = survey};
  EACH (subject, survey->subjects)
    PUSH(arena, audit.binaries,
         (struct binary){
             .subject = subject,
             .library = subject->library,
             .closure = libraries_reach(arena, (library_list){&subject->library, 1, 0}, false)});
  EACH (binary, audit.binaries)
    binary->global = binary_loads(audit.binaries.items, binary->library);
  plan_all(&audit, false);
  plan_all(&audit, true);
  EACH (binary, audit.binaries) {
    if (binary->library->kind == LIBRARY_TABLED) continue;
    const module_list modules = binary->subject->modules;
    const struct binary *registrar =
        modules.count ? audit_registrar(&audit, binary, modules.items[0]) : binary;
    binary->home =
        registrar && registrar->library->kind == LIBRARY_TABLED ? registrar->home : registrar;
  }
  return audit;
}
