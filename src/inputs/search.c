#include "inputs/search.h"

#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "format/ar.h"
#include "toolkit/compiler.h"

const struct driver_plan *search_plan(struct search *search) {
  struct context *context = search->context;
  const struct request *request = search->request;
  if (search->asked_driver) return search->plan;
  search->asked_driver = true;
  if (request->command.count) {
    search->plan = driver_plan_of_line(context, &request->line, request->device.device_link);
    /* A script around the compiler may have begun the output all the same. */
    if (interrupt_signal() && !context->dry_run && request->binary && path_is_file(request->binary))
      unlink(request->binary);
  } else if (request->host_compiler.count) {
    string_list command = list_copy(context->arena, request->host_compiler);
    EACH (folder, request->line.library_folders)
      PUSH(context->arena, command, text_format(context->arena, "-L%s", *folder));
    search->plan = driver_plan_of_command(context, command);
  }
  return search->plan;
}

static const char *known_sysroot(const struct search *search) {
  return search->plan ? search->plan->line.sysroot : search->request->line.sysroot;
}

const char *search_sysroot(struct search *search) {
  search_plan(search);
  return known_sysroot(search);
}

static void add_folders(const struct search *search, string_list *folders, string_list more) {
  struct arena *arena = search->context->arena;
  const char *sysroot = known_sysroot(search);
  EACH (folder, more) {
    const char *inside = text_after(*folder, "=");
    if (!inside) inside = text_after(*folder, "$SYSROOT");
    list_add_once(arena, folders,
                  inside ? text_format(arena, "%s%s", sysroot ? sysroot : "", inside) : *folder);
  }
}

/* Those of the linker's command. The line also has the -L among rdclink's own options. */
static string_list given_folders(const struct search *search) {
  string_list folders = {0};
  if (search->plan) add_folders(search, &folders, search->plan->line.library_folders);
  add_folders(search, &folders, search->request->line.library_folders);
  add_folders(search, &folders, environment_folders(search->context->arena, "LIBRARY_PATH"));
  return folders;
}

string_list search_folders(const struct search *search, uint16_t machine) {
  string_list folders = given_folders(search);
  add_folders(search, &folders, search->linker_folders);
  add_folders(search, &folders, search->script_folders);
  add_folders(search, &folders,
              system_library_folders(search->context->arena, machine ? machine : machine_native(),
                                     search->request->line.sysroot));
  return folders;
}

/* As for the linker, the first member speaks for an archive. */
static bool is_for_another_machine(const char *path, uint16_t machine) {
  struct arena brief = {0};
  struct bytes contents = {0};
  Elf64_Ehdr header;
  if (machine != EM_NONE && !file_map(&brief, path, &contents) && ar_is(contents))
    contents = ar_member_at(&brief, contents, 0);
  const bool other = elf_file_is(contents) && bytes_read(contents, 0, &header, sizeof header) &&
                     header.e_machine != machine && header.e_machine != EM_CUDA;
  arena_free(&brief);
  return other;
}

static const char *first_found(struct arena *arena, string_list folders, string_list files,
                               uint16_t machine) {
  EACH (folder, folders)
    EACH (file, files) {
      const char *path = path_join(arena, *folder, *file);
      if (path_is_file(path) && !is_for_another_machine(path, machine)) return path;
    }
  return NULL;
}

const char *search_library(struct search *search, const char *name, bool static_only,
                           uint16_t machine) {
  struct arena *arena = search->context->arena;
  string_list files = {0};
  if (*name == ':') PUSH(arena, files, name + 1);
  if (*name != ':' && !static_only) PUSH(arena, files, text_format(arena, "lib%s.so", name));
  if (*name != ':') PUSH(arena, files, text_format(arena, "lib%s.a", name));
  const struct driver_plan *plan = search_plan(search);
  const char *path = first_found(arena, given_folders(search), files, machine);
  if (path) return path;
  if (plan && !search->asked_linker)
    search->linker_folders = driver_plan_linker_folders(search->context, plan);
  search->asked_linker = true;
  return first_found(arena, search_folders(search, machine), files, machine);
}

static void add_run_paths(const struct search *search, const struct link_line *line,
                          string_list *folders) {
  struct arena *arena = search->context->arena;
  const char *binary = search->request->binary;
  list_append(arena, folders, line->rpath_links);
  EACH (rpath, line->rpaths) {
    const char *rest = binary ? after_origin(*rpath) : NULL;
    if (**rpath)
      PUSH(arena, *folders,
           rest ? text_format(arena, "%s%s", path_folder(arena, binary), rest) : *rpath);
  }
}

struct library_search search_for_dependencies(struct search *search, uint16_t machine,
                                              library_list named) {
  struct arena *arena = search->context->arena;
  const struct link_line *line = &search->request->line;
  const struct driver_plan *plan = search_plan(search);
  struct library_search folders = {0};
  if (plan && search->request->command.count) add_run_paths(search, &plan->line, &folders.first);
  add_run_paths(search, line, &folders.first);
  list_append(arena, &folders.first, link_line_inherited_run_path(arena, line));
  list_append(arena, &folders.first, environment_folders(arena, "LD_LIBRARY_PATH"));
  list_append(arena, &folders.last, search_folders(search, machine));
  list_append(arena, &folders.last, loader_folders(arena, line->sysroot));
  EACH (library, named) list_add_once(arena, &folders.last, path_folder(arena, (*library)->path));
  return folders;
}
