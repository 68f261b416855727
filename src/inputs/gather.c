#include "inputs/gather.h"

#include <ar.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/path.h"
#include "format/ar.h"
#include "format/companion.h"
#include "format/linker_script.h"
#include "format/offload.h"
#include "inputs/earlier_links.h"
#include "inputs/ignore.h"
#include "inputs/lenders.h"
#include "inputs/offload_objects.h"
#include "inputs/search.h"

struct gathering {
  struct context *context;
  const struct request *request;
  struct inputs *inputs;
  struct gathered *current;
  struct search search;
  offload_object_list offload;
  struct map seen;
  const char *first_file; /* which set the machine */
};

/* `inspect --quiet` reads as wrap does, but has no linker behind it. */
static bool has_linker(const struct gathering *gathering) {
  return gathering->request->delivery == DELIVER_WRAPPED && gathering->request->command.count;
}

static void add_problem(struct gathering *gathering, const char *path, problem failure) {
  struct arena *arena = gathering->context->arena;
  const struct line_input *input = gathering->current->input;
  /* Any other word may be the value of an option that no table lists. */
  if (!has_linker(gathering) || input->is_library_name || link_line_names_binary(input->name))
    PUSH(arena, gathering->inputs->problems,
         path ? text_format(arena, "%s: %s", path, failure) : failure);
}

/* For what the linker may read all the same, so that nobody else would say a word. */
static void add_doubt(struct gathering *gathering, const char *path, problem failure) {
  if (has_linker(gathering))
    diag_warning(gathering->context, "%s%s%s; any device code in it is left out", path ? path : "",
                 path ? ": " : "", failure);
  else
    add_problem(gathering, path, failure);
}

static bool fits_machine(struct gathering *gathering, const struct unit *unit) {
  struct arena *arena = gathering->context->arena;
  struct inputs *inputs = gathering->inputs;
  const uint16_t machine = unit->elf.header.e_machine;
  if (!machine_name(machine)) {
    add_problem(gathering, unit->name, "it is for a processor that CUDA does not run on");
    return false;
  }
  if (!gathering->first_file) {
    gathering->first_file = unit->name;
    inputs->machine = machine;
  }
  if (machine != inputs->machine)
    add_problem(gathering, unit->name,
                text_format(arena, "it is for %s, and %s is for %s", machine_name(machine),
                            gathering->first_file, machine_name(inputs->machine)));
  return machine == inputs->machine;
}

/* Returns whether the object is an earlier device link. */
static bool note_earlier_link(struct gathering *gathering, const struct unit *unit, bool taken) {
  struct arena *arena = gathering->context->arena;
  string_list own = {0}, covered = {0};
  module_ids(arena, &unit->elf, &own, &covered);
  const bool by_rdclink = earlier_link_is_ours(&unit->elf);
  if (!covered.count && !by_rdclink) return false;
  const bool has_modules = own.count || (offload_contents(unit->elf.bytes) & OFFLOAD_CUBINS);
  static const enum cover droppable = COVER_DROPPABLE, fixed = COVER_FIXED;
  EACH (id, covered)
    if (taken || has_modules)
      map_add(arena, &gathering->inputs->covers, *id, has_modules ? &fixed : &droppable);
  if (has_modules) return false;
  PUSH(arena, gathering->inputs->earlier_links,
       (struct earlier_link){unit->name, unit->elf, covered, taken});
  gathering->inputs->has_own_link |= by_rdclink && taken;
  gathering->current->has_earlier_link |= taken;
  return true;
}

/* Host LTO keeps a module inside the compiler's IR, where only its registration call shows. */
static void refuse_host_ir(struct context *context, const char *name, struct bytes ir, bool taken) {
  if (!bytes_contain(ir, REGISTER_PREFIX)) return;
  const char *cause = "its device code cannot be read, since the host compiler's -flto hides it";
  if (taken)
    diag_error(context, "%s: %s", name, cause);
  else
    diag_warning(context, "%s: %s", name, cause);
  diag_hint(context, "compile it with -Xcompiler=-fno-lto");
}

static const struct module *as_archived(struct arena *arena, const struct module *module,
                                        const char *archive) {
  struct module *member = module_copy(arena, module);
  member->given_flags |= RDCLINK_MODULE_ARCHIVED;
  member->archive = archive;
  return member;
}

static void note_offload_code(struct gathering *gathering, const struct unit *unit, bool taken) {
  const unsigned contents = offload_contents(unit->elf.bytes);
  if (contents)
    PUSH(gathering->context->arena, gathering->offload,
         (struct offload_object){*unit, contents, taken});
}

/* Returns whether any member has code in clang's new offload format. Bitcode is noted here, since
 * no unit will be read of it. */
static bool scan_for_offload_code(struct gathering *gathering, const char *path,
                                  struct bytes archive) {
  const unit_list members = units_with_offload_code(gathering->context->arena, path, archive);
  EACH (member, members)
    if (!elf_file_is(member->elf.bytes))
      note_offload_code(gathering, member, gathering->current->input->whole_archive);
  return members.count;
}

/* `archive` is NULL unless the object is a member of one. */
static void add_object(struct gathering *gathering, const struct unit *unit, const char *archive) {
  struct context *context = gathering->context;
  struct inputs *inputs = gathering->inputs;
  const bool taken = !archive || gathering->current->input->whole_archive;
  if (!fits_machine(gathering, unit) || note_earlier_link(gathering, unit, taken)) return;
  if (taken) PUSH(context->arena, gathering->current->other_units, *unit);
  PUSH(context->arena, inputs->objects, *unit);
  note_offload_code(gathering, unit, taken);
  if (!elf_file_section(&unit->elf, "__nv_relfatbin"))
    EACH (section, unit->elf.sections)
      if (text_starts(section->name, ".gnu.lto_.symtab"))
        refuse_host_ir(context, unit->name, section->contents, taken);
  struct member member = {.unit = *unit};
  member.damage = modules_read(context->arena, &unit->elf, unit->name, &member.modules);
  inputs->has_plain_code |= !member.modules.count;
  if (member.damage && taken) diag_error(context, "%s: %s", unit->name, member.damage);
  EACH (module, member.modules) {
    if (archive) *module = as_archived(context->arena, *module, archive);
    PUSH(context->arena, inputs->modules, *module);
  }
  if (!taken && (member.damage || member.modules.count))
    PUSH(context->arena, inputs->members, member);
}

static void add_library(struct gathering *gathering, const struct unit *unit) {
  struct context *context = gathering->context;
  const struct library *library;
  if (!fits_machine(gathering, unit)) return;
  problem failure =
      library_add(context->arena, &gathering->inputs->libraries, unit->name, &unit->elf, &library);
  if (failure) {
    diag_error(context, "%s", failure);
  } else if (library->dynamic.is_program && !gathering->request->role.is_group) {
    add_problem(gathering, unit->name, "it is a program, not an object or a library");
  } else {
    PUSH(context->arena, gathering->current->libraries, library);
    PUSH(context->arena, gathering->inputs->named, library);
  }
}

static void add_binary(struct gathering *gathering, const char *path, struct bytes contents,
                       int depth) {
  struct arena *arena = gathering->context->arena;
  const bool archive = ar_is(contents), whole = gathering->current->input->whole_archive;
  if (archive && is_ignored(arena, gathering->request->ignored, path, NULL)) return;
  /* Its modules have no host code, so a build cannot have meant to link it. */
  const bool is_unedited = has_linker(gathering) || gathering->request->host_link_follows;
  gathering->current->is_companion = archive && is_unedited && companion_is(contents);
  if (gathering->current->is_companion) return;
  const bool offloads = archive && scan_for_offload_code(gathering, path, contents);
  const bool index_tells = gathering->request->delivery == DELIVER_WRAPPED && !whole && !offloads;
  const char *wanted = index_tells ? WRAPPER_PREFIX : NULL;
  unit_list units = {0};
  problem failure = units_read(arena, path, contents, wanted, &units, &gathering->inputs->files);
  /* Its index may have shown that it has no RDC. Those of the system come in linker scripts. */
  gathering->inputs->has_plain_code |= archive && !units.count && !depth && contents.size > SARMAG;
  if (failure && archive) add_doubt(gathering, NULL, failure);
  if (failure && !archive) add_problem(gathering, NULL, failure);
  EACH (unit, units) {
    if (gathering->current->input->source) unit->name = gathering->current->input->source;
    if (unit->elf.header.e_machine == EM_CUDA && archive) continue;
    if (unit->elf.header.e_type == ET_REL)
      add_object(gathering, unit, archive ? path : NULL);
    else if (!archive)
      add_library(gathering, unit);
  }
}

static const char *find_library(struct gathering *gathering, const char *name) {
  struct arena *arena = gathering->context->arena;
  struct inputs *inputs = gathering->inputs;
  const char *path =
      search_library(&gathering->search, name, gathering->current->input->static_only,
                     gathering->first_file ? inputs->machine : EM_NONE);
  if (path) return path;
  /* nvcc supplies these from its own folders. */
  if (!text_starts(name, "cudart") && !text_equal(name, "cudadevrt"))
    list_add_once(arena, &inputs->not_found, name);
  if (text_equal(name, "cudart_static")) gathering->current->is_static_cudart = true;
  return NULL;
}

static void add_file(struct gathering *gathering, const char *path, int depth);

static void add_script_input(struct gathering *gathering, const char *script, const char *name,
                             int depth) {
  struct arena *arena = gathering->context->arena;
  const char *sysroot = search_sysroot(&gathering->search);
  const char *const places[] = {
      text_starts(name, "-l") ? find_library(gathering, name + 2) : NULL,
      sysroot && *name == '/' ? text_format(arena, "%s%s", sysroot, name) : NULL,
      path_join(arena, path_folder(arena, script), name),
      name,
  };
  for (size_t i = 0; i < COUNT_OF(places); i++) {
    if (!places[i] || !path_is_file(places[i])) continue;
    add_file(gathering, places[i], depth + 1);
    return;
  }
  if (text_starts(name, "-l")) return;
  const char *path =
      search_library(&gathering->search, text_format(arena, ":%s", name), false, EM_NONE);
  if (path)
    add_file(gathering, path, depth + 1);
  else if (gathering->request->delivery != DELIVER_WRAPPED)
    add_problem(gathering, script, text_format(arena, "it names %s, which does not exist", name));
}

static void add_other(struct gathering *gathering, const char *path, struct bytes contents,
                      int depth) {
  struct arena *arena = gathering->context->arena;
  struct linker_script script = {0};
  struct fatbin fatbin;
  const char *source = gathering->current->input->source;
  if (fatbin_is(contents)) {
    problem failure = fatbin_read(arena, contents, &fatbin);
    if (failure)
      add_problem(gathering, path, failure);
    else
      PUSH(arena, gathering->inputs->modules,
           module_of_fatbin(arena, fatbin, source ? source : path));
  } else if (bytes_start(contents, "BC\xC0\xDE")) {
    refuse_host_ir(gathering->context, path, contents, true);
    note_offload_code(gathering, &(struct unit){path, {.bytes = contents}}, true);
  } else if (!linker_script_read(arena, contents, &script)) {
    /* A compiler takes sources too. */
    gathering->inputs->has_plain_code |= !link_line_names_binary(path);
    if (gathering->request->delivery != DELIVER_WRAPPED)
      add_problem(gathering, path,
                  contents.size ? "not an object, an archive or a library" : "empty file");
  } else if (depth == LIMIT_NESTING) {
    add_doubt(gathering, path,
              text_format(arena, "linker scripts nest deeper than %d, the limit", LIMIT_NESTING));
  } else {
    list_append(arena, &gathering->search.script_folders, script.folders);
    EACH (name, script.inputs) add_script_input(gathering, path, *name, depth);
  }
}

static void add_file(struct gathering *gathering, const char *path, int depth) {
  struct arena *arena = gathering->context->arena;
  struct inputs *inputs = gathering->inputs;
  const bool whole = gathering->current->input->whole_archive;
  struct bytes contents;
  problem failure = file_map(arena, path, &contents);
  /* A launcher may run the compiler in another folder. */
  if (failure && gathering->request->line.driver_end > 1 && link_line_names_binary(path)) {
    add_doubt(gathering, path, failure);
  } else if (failure) {
    add_problem(gathering, path, failure);
  } else if (text_equal(path_name(path), "libcudart_static.a")) {
    gathering->current->is_static_cudart = true;
    gathering->current->path = path;
  } else if (text_equal(path_name(path), "libcudadevrt.a")) {
    inputs->devrt = path;
    inputs->devrt_is_whole |= whole;
  } else if (map_add(arena, &gathering->seen,
                     text_format(arena, "%s %d", path_identity(arena, path), whole), NULL)) {
    PUSH(arena, inputs->files, path);
    if (ar_is(contents) || elf_file_is(contents))
      add_binary(gathering, path, contents, depth);
    else
      add_other(gathering, path, contents, depth);
  }
}

static void add_script_folders(struct gathering *gathering, const char *path) {
  struct arena *arena = gathering->context->arena;
  struct linker_script script = {0};
  struct bytes text;
  if (!file_map(arena, path, &text) && linker_script_read(arena, text, &script))
    list_append(arena, &gathering->search.script_folders, script.folders);
}

struct inputs *inputs_gather(struct context *context, const struct request *request) {
  struct arena *arena = context->arena;
  struct inputs *inputs = NEW(arena, struct inputs);
  struct gathering gathering = {.context = context,
                                .request = request,
                                .inputs = inputs,
                                .search = {.context = context, .request = request}};
  inputs->machine = machine_native();
  inputs->is_lent = request->role.lends && !request->role.is_library;
  inputs->has_plain_code = inputs->is_lent;
  inputs->supplied = NEW(arena, struct map);
  inputs->libraries.ignored = request->ignored;
  list_append(arena, &inputs->files, request->line.response_files);
  EACH (script, request->line.scripts) add_script_folders(&gathering, *script);
  EACH (input, request->line.inputs) {
    PUSH(arena, inputs->gathered, (struct gathered){.input = input});
    gathering.current = &inputs->gathered.items[inputs->gathered.count - 1];
    const char *path = input->is_library_name ? find_library(&gathering, input->name) : input->name;
    if (path && !text_equal(path, "-")) add_file(&gathering, path, 0);
    inputs->has_plain_code |= gathering.current->is_static_cudart;
  }
  if (inputs->named.count)
    libraries_follow(context, &inputs->libraries,
                     search_for_dependencies(&gathering.search, inputs->machine, inputs->named));
  offload_objects_settle(&gathering.search, inputs, gathering.offload);
  lenders_find(&gathering.search, inputs);
  inputs->folders = search_folders(&gathering.search, inputs->machine);
  return inputs;
}

enum cover inputs_cover(const struct inputs *inputs, const char *id) {
  const enum cover *cover = map_get(&inputs->covers, id);
  return cover ? *cover : COVER_NONE;
}
