#include "link/cudart.h"

#include "base/file.h"
#include "base/path.h"
#include "format/ar.h"
#include "inputs/lenders.h"

static const char *named_shared_cudart(const struct inputs *inputs) {
  EACH (library, inputs->named)
    if (library_is_cudart((*library)->file)) return (*library)->path;
  return NULL;
}

const char *shared_cudart_find(const struct link *link) {
  struct context *context = link->context;
  const struct inputs *inputs = link->inputs;
  struct arena *arena = context->arena;
  const char *named = named_shared_cudart(inputs);
  if (named) return named;
  EACH (library, inputs->libraries.all)
    if (library_is_cudart((*library)->file) && (*library)->needed_by->reaches_code)
      return (*library)->path;
  string_list folders = {0};
  EACH (each, inputs->gathered)
    if (each->path) PUSH(arena, folders, path_folder(arena, each->path));
  if (link->toolkit)
    list_append(arena, &folders,
                toolkit_library_folders(arena, link->toolkit, inputs->machine,
                                        link->request->device.target_folder));
  list_append(arena, &folders, inputs->folders);
  const char *found = path_search(arena, folders, "libcudart.so");
  if (found) return found;
  diag_error(context,
             "cannot find libcudart.so, which all binaries that share device code must use");
  diag_hint(context, "give its folder with -L, or name the toolkit with --nvcc or RDCLINK_NVCC");
  return NULL;
}

static bool asks_for_static(const struct link *link) {
  const char *option = link->request->device.cudart;
  EACH (each, link->inputs->gathered)
    if (each->is_static_cudart) return true;
  return link->request->line.is_nvcc && (!option || text_equal(option, "static"));
}

bool cudart_is_named(const struct link *link) {
  return asks_for_static(link) || link->request->line.is_nvcc || named_shared_cudart(link->inputs);
}

/* A program may be handed any kernel or variable of its libraries. */
bool cudart_must_be_shared(const struct link *link) {
  const struct role role = link->request->role;
  if (link->selection->shares || role.is_member || link->inputs->names_libraries) return true;
  if (!role.is_library) return link->inputs->has_apart || role.lends;
  if (role.borrows || lenders_named(link->context, link->inputs).count) return true;
  if (role.is_extension) return !link->image && link->selection->listed.count;
  return !role.is_plugin && !role.is_separate;
}

/* Build systems name libcudart_static.a by default, so only the option shows a wish. */
void cudart_warn_if_overridden(const struct link *link) {
  const struct request *request = link->request;
  if (!request->device.cudart || !text_equal(request->device.cudart, "static")) return;
  diag_warning(link->context,
               "%s gets the shared cudart, not the static one that it asks for: binaries can share "
               "device code only through one",
               request->binary);
  const bool could_keep =
      request->role.is_library && !link->selection->shares && !request->role.borrows;
  diag_hint(link->context, "ask for the shared one%s",
            could_keep ? "; or, if no other binary uses its device code, link it with --separate"
                       : "");
}

/* A function that only jumps to `target`, and may itself be reached through a pointer. */
static struct elf_symbol add_jump(struct object *object, const char *target) {
  static const uint8_t x86_64[] = {0xf3, 0x0f, 0x1e, 0xfa, 0xe9, 0, 0, 0, 0}; /* endbr64; jmp */
  static const uint8_t aarch64[] = {0x5f, 0x24, 0x03, 0xd5, 0, 0, 0, 0x14};   /* bti c; b */
  const bool is_arm = object->machine == EM_AARCH64;
  const struct bytes code = {is_arm ? aarch64 : x86_64, is_arm ? sizeof aarch64 : sizeof x86_64};
  const uint32_t section =
      object_add_section(object, ".text.rdclink", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 4);
  const uint32_t symbol =
      object_add_symbol(object, (struct elf_symbol){.name = target, .bind = STB_GLOBAL});
  object_append(object, section, code);
  PUSH(object->arena, object->sections.items[section].relocations,
       (struct object_relocation){code.size - 4, symbol, is_arm ? R_AARCH64_JUMP26 : R_X86_64_PLT32,
                                  is_arm ? 0 : -4});
  return (struct elf_symbol){NULL, 0, code.size, section, STB_WEAK, STT_FUNC, STV_HIDDEN};
}

static void outrank_in(unit_list units, const struct map *exports, const char *version,
                       struct object *object) {
  EACH (unit, units)
    EACH (symbol, elf_file_host_symbols(object->arena, &unit->elf)) {
      if (symbol->bind != STB_WEAK || symbol->section == SHN_UNDEF ||
          !map_get(exports, symbol->name))
        continue;
      const uint32_t known = object_find_symbol(object, symbol->name);
      if (known && object->symbols.items[known].section != SHN_UNDEF) continue;
      struct elf_symbol jump =
          add_jump(object, text_format(object->arena, "%s@%s", symbol->name, version));
      jump.name = symbol->name;
      if (known)
        object->symbols.items[known] = jump;
      else
        object_add_symbol(object, jump);
    }
}

/* libnccl_static.a has weak versions of cudart's functions, for a cudart that is too old. Those of
 * the static cudart override them, but a shared library's never do. So the object, which comes
 * first on the line, gets a weak one of its own that leads to the shared cudart by its symbol
 * version. */
void cudart_outrank_fallbacks(const struct link *link, struct object *object) {
  struct arena *arena = object->arena;
  if (!asks_for_static(link) || !cudart_must_be_shared(link)) return;
  const char *path = shared_cudart_find(link);
  unit_list cudart = {0};
  struct elf_dynamic dynamic;
  if (!path || units_of_file(arena, path, &cudart) || !cudart.count) return;
  if (elf_file_dynamic(arena, &cudart.items->elf, &dynamic) || !dynamic.soname) return;
  struct map exports = {0};
  EACH (symbol, elf_file_host_symbols(arena, &cudart.items->elf))
    if (elf_symbol_is_offered(symbol) && symbol->type == STT_FUNC)
      map_add(arena, &exports, symbol->name, symbol);
  outrank_in(link->inputs->objects, &exports, dynamic.soname, object);
  EACH (file, link->inputs->files) {
    struct bytes contents;
    unit_list members = {0};
    if (!file_map(arena, *file, &contents) && ar_is(contents) &&
        ar_lists_any(arena, contents, &exports))
      units_of_file(arena, *file, &members);
    outrank_in(members, &exports, dynamic.soname, object);
  }
}
