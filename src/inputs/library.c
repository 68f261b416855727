#include "inputs/library.h"

#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "base/path.h"
#include "inputs/ignore.h"

struct library_memo {
  struct map exports, asked;
};

bool library_is_cudart(const char *file) { return text_starts(path_name(file), "libcudart.so"); }

bool library_involves_rdc(const struct library *library) {
  return library->reaches_code || library->kind != LIBRARY_PLAIN;
}

bool library_lists_symbols(const struct library *library) {
  return library && library->tables.count && library->tables.items[0].v2;
}

bool library_is_outdated(const struct library *library) {
  return library->tables.count && !library->tables.items[0].v2;
}

bool library_is_separate(const struct library *library) {
  return library->tables.count && (library->tables.items[0].header.flags & RDCLINK_TABLE_SEPARATE);
}

static problem describe(struct arena *arena, struct library *library, string_list ignored) {
  problem failure = elf_file_dynamic(arena, &library->elf, &library->dynamic);
  library->ignored = !failure && is_ignored(arena, ignored, library->path, library->dynamic.soname);
  if (!failure && !library->ignored) failure = tables_read(arena, &library->elf, &library->tables);
  if (failure) return text_format(arena, "%s: %s", library->path, failure);
  library->file = library->dynamic.soname ? library->dynamic.soname : path_name(library->path);
  EACH (needed, library->dynamic.needed)
    if (library_is_cudart(*needed)) library->cudart = *needed;
  if (library->ignored) return NULL;
  string_list ids = {0};
  module_ids(arena, &library->elf, &ids, &library->covered);
  if (library->tables.count)
    library->kind = LIBRARY_TABLED;
  else if (library->covered.count)
    library->kind = LIBRARY_NVCC_LINKED;
  else if (elf_file_section(&library->elf, "__nv_relfatbin"))
    library->kind = LIBRARY_UNLINKED;
  library->reaches_code = library->kind == LIBRARY_TABLED || library->kind == LIBRARY_UNLINKED;
  return NULL;
}

problem library_add(struct arena *arena, struct library_set *set, const char *path,
                    const struct elf_file *elf, const struct library **library) {
  const char *identity = path_identity(arena, path);
  *library = map_get(&set->by_identity, identity ? identity : path);
  if (*library) return NULL;
  struct library *added = NEW(arena, struct library);
  *added = (struct library){.path = path, .elf = *elf, .memo = NEW(arena, struct library_memo)};
  problem failure = describe(arena, added, set->ignored);
  if (failure) return failure;
  /* The loader takes one library for each soname. */
  if (added->dynamic.soname) *library = map_get(&set->by_file, added->file);
  if (*library) return NULL;
  map_add(arena, &set->by_identity, identity ? identity : path, added);
  map_add(arena, added->dynamic.soname ? &set->by_file : &set->without_soname, added->file, added);
  PUSH(arena, set->all, added);
  *library = added;
  return NULL;
}

const char *after_origin(const char *entry) {
  const char *rest = text_after(entry, "$ORIGIN");
  return rest ? rest : text_after(entry, "${ORIGIN}");
}

static void add_run_path(struct arena *arena, const struct library *library, string_list *folders) {
  if (!library->dynamic.run_path) return;
  const char *real = path_real(arena, library->path);
  EACH (entry, text_split(arena, library->dynamic.run_path, ':')) {
    const char *rest = after_origin(*entry);
    if (!rest && **entry) PUSH(arena, *folders, *entry);
    if (rest)
      PUSH(arena, *folders, text_format(arena, "%s%s", path_folder(arena, library->path), rest));
    if (rest && real)
      PUSH(arena, *folders, text_format(arena, "%s%s", path_folder(arena, real), rest));
  }
}

/* Like the linker and the loader, this passes over files for other machines. */
static const struct library *open_needed(struct context *context, struct library_set *set,
                                         const struct library *user, const char *path) {
  struct arena *arena = context->arena;
  struct bytes contents;
  if (file_map(arena, path, &contents) || !elf_file_is_64_bit(contents)) return NULL;
  struct elf_file elf;
  const struct library *library = NULL;
  const size_t known = set->all.count;
  problem failure = elf_file_open(arena, contents, &elf);
  if (failure)
    failure = text_format(arena, "%s: %s", path, failure);
  else if (elf.header.e_machine == user->elf.header.e_machine)
    failure = library_add(arena, set, path, &elf, &library);
  if (failure) diag_error(context, "%s; %s needs it", failure, user->path);
  if (set->all.count > known) set->all.items[known]->needed_by = user;
  return library;
}

static const struct library *find_needed(struct context *context, struct library_set *set,
                                         const struct library *user, const char *name,
                                         struct library_search search) {
  const struct library *library = map_get(&set->by_file, name);
  if (library) return library;
  if (strchr(name, '/')) return open_needed(context, set, user, name);
  string_list folders = list_copy(context->arena, search.first);
  for (const struct library *each = user; each; each = each->needed_by)
    add_run_path(context->arena, each, &folders);
  list_append(context->arena, &folders, search.last);
  for (size_t i = 0; !library && i < folders.count; i++)
    library = open_needed(context, set, user, path_join(context->arena, folders.items[i], name));
  if (!library) library = map_get(&set->without_soname, name);
  if (library) map_add(context->arena, &set->by_file, name, library);
  return library;
}

/* The registration code opens a wanted library, unless DT_NEEDED has it under some name. */
static bool is_opened_by_name(const struct library *user, const struct table *table,
                              const char *name) {
  const struct rdclink_wanted *wanted = table_part(table->whole, table->v2->wanted.first);
  for (uint32_t i = 0; i < table->wanted.count; i++)
    EACH (need, user->needs)
      if (text_equal(table->wanted.items[i], name) && (*need)->tables.count &&
          hash_equal((*need)->tables.items[0].identity.code, wanted[i].identity.code))
        return false;
  return !list_has(user->dynamic.needed, name);
}

static void add_need(struct context *context, struct library_set *set, struct library *user,
                     const char *name, struct library_search search) {
  const struct library *need = find_needed(context, set, user, name, search);
  if (need)
    PUSH(context->arena, user->needs, need);
  else
    PUSH(context->arena, user->not_found, name);
}

static void spread_code(const struct library_set *set) {
  for (bool grew = true; grew;) {
    grew = false;
    for (size_t i = set->all.count; i--;) {
      struct library *library = set->all.items[i];
      EACH (need, library->needs)
        if ((*need)->reaches_code && !library->reaches_code) library->reaches_code = grew = true;
    }
  }
}

void libraries_follow(struct context *context, struct library_set *set,
                      struct library_search search) {
  for (size_t i = 0; i < set->all.count; i++) {
    struct library *library = set->all.items[i];
    EACH (name, library->dynamic.needed) add_need(context, set, library, *name, search);
    EACH (table, library->tables)
      EACH (name, table->wanted)
        if (is_opened_by_name(library, table, *name))
          add_need(context, set, library, *name, search);
  }
  spread_code(set);
}

library_list libraries_reach(struct arena *arena, library_list roots, bool for_image) {
  library_list reached = {0};
  struct map seen = {0};
  for (size_t next = 0;; roots = reached.items[next++]->needs) {
    EACH (library, roots)
      if (!(for_image && library_is_separate(*library)) &&
          map_add(arena, &seen, (*library)->path, NULL))
        PUSH(arena, reached, *library);
    if (next == reached.count) return reached;
  }
}

const struct elf_symbol *library_symbol(struct arena *arena, const struct library *library,
                                        const char *name) {
  if (!library->memo->exports.entries)
    EACH (symbol, elf_file_host_symbols(arena, &library->elf))
      map_add(arena, &library->memo->exports, symbol->name, symbol);
  return map_get(&library->memo->exports, name);
}

bool library_exports(struct arena *arena, const struct library *library, const char *name) {
  return elf_symbol_is_offered(library_symbol(arena, library, name));
}

bool library_hides_module(struct arena *arena, const struct library *library,
                          const struct module *module) {
  return library->kind == LIBRARY_NVCC_LINKED && !library->dynamic.is_program &&
         !library_symbol(arena, library, text_format(arena, WRAPPER_PREFIX "%s", module->id)) &&
         !library_symbol(arena, library, text_format(arena, REGISTER_PREFIX "%s", module->id));
}

bool library_asks_loader(struct arena *arena, const struct library *library, const char *name) {
  if (!library->memo->asked.entries) {
    const elf_symbol_list symbols = elf_file_host_symbols(arena, &library->elf);
    EACH (section, library->elf.sections)
      EACH (each, elf_file_relocations(arena, &library->elf, section)) {
        const size_t index = ELF64_R_SYM(each->r_info);
        if (index < symbols.count && ELF64_ST_VISIBILITY(symbols.items[index].other) == STV_DEFAULT)
          map_add(arena, &library->memo->asked, symbols.items[index].name, library);
      }
  }
  return map_get(&library->memo->asked, name);
}

enum cudart_kind library_cudart(struct arena *arena, const struct library *library) {
  const struct elf_symbol *entry = library_symbol(arena, library, "__cudaRegisterFatBinary");
  if (entry && entry->section == SHN_UNDEF) return CUDART_SHARED;
  const bool registers =
      library->tables.count || elf_file_section(&library->elf, ".nvFatBinSegment");
  return registers && library->kind != LIBRARY_UNLINKED && !library_is_cudart(library->file)
             ? CUDART_STATIC
             : CUDART_NONE;
}

bool library_keeps_own_link(struct arena *arena, const struct library *library) {
  if (library->kind != LIBRARY_TABLED) return library->kind == LIBRARY_NVCC_LINKED;
  if (library_is_outdated(library)) return true;
  return library->tables.items[0].has_image && library_cudart(arena, library) == CUDART_STATIC;
}
