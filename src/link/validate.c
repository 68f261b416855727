#include "link/validate.h"

#include "base/limits.h"
#include "base/path.h"

static bool is_absolute(uint16_t machine, uint32_t type) {
  if (machine == EM_X86_64) return type == R_X86_64_32 || type == R_X86_64_32S;
  return type >= R_AARCH64_MOVW_UABS_G0 && type <= R_AARCH64_MOVW_UABS_G3;
}

static bool is_direct(uint16_t machine, uint32_t type) {
  return type == (machine == EM_X86_64 ? R_X86_64_PC32 : R_AARCH64_ADR_PREL_PG_HI21);
}

/* Every module's constructor takes the address of its wrapper. Only code for a program does that
 * directly while the wrapper is visible. */
static bool is_position_independent(struct arena *arena, const struct elf_file *file) {
  const uint16_t machine = file->header.e_machine;
  const elf_symbol_list symbols = elf_file_host_symbols(arena, file);
  EACH (section, file->sections) {
    if (!text_equal(section->name, ".rela.text") &&
        !text_equal(section->name, ".rela.text.startup"))
      continue;
    EACH (each, elf_file_relocations(arena, file, section)) {
      const uint32_t type = (uint32_t)ELF64_R_TYPE(each->r_info);
      const size_t index = ELF64_R_SYM(each->r_info);
      if (is_absolute(machine, type)) return false;
      if (is_direct(machine, type) && index < symbols.count &&
          ELF64_ST_VISIBILITY(symbols.items[index].other) == STV_DEFAULT &&
          text_starts(symbols.items[index].name, WRAPPER_PREFIX))
        return false;
    }
  }
  return true;
}

string_list inputs_only_for_programs(struct arena *arena, const struct inputs *inputs) {
  string_list names = {0};
  EACH (unit, inputs->objects) {
    struct arena brief = {0};
    if (elf_file_section(&unit->elf, "__nv_relfatbin") &&
        !is_position_independent(&brief, &unit->elf))
      PUSH(arena, names, unit->name);
    arena_free(&brief);
  }
  return names;
}

static void check_for_library(struct context *context, const struct request *request,
                              const struct inputs *inputs) {
  const string_list names = inputs_only_for_programs(context->arena, inputs);
  EACH (name, names)
    diag_error(context, "%s was compiled without -fPIC, so it cannot go into %s", *name,
               request->binary);
  if (names.count)
    diag_hint(context, "compile with -Xcompiler -fPIC; in CMake, set POSITION_INDEPENDENT_CODE");
}

/* The host linker only warns about these, and lld says nothing. */
static void warn_of_missing(struct context *context, const struct inputs *inputs) {
  EACH (library, inputs->libraries.all) {
    if ((*library)->kind != LIBRARY_TABLED) continue;
    EACH (name, (*library)->not_found) {
      if (library_is_cudart(*name)) continue;
      diag_warning(context, "cannot find %s, which %s needs: any device code in it is left out",
                   *name, (*library)->path);
      diag_hint(context, "give its folder with -L or -Wl,-rpath-link");
    }
  }
}

static void check_members(struct context *context, const struct request *request,
                          const struct inputs *inputs) {
  const char *name = path_name(request->binary);
  EACH (unit, inputs->objects) diag_error(context, "%s is not a plugin or a program", unit->name);
  EACH (member, inputs->named) {
    const struct table *table = (*member)->tables.count ? (*member)->tables.items : NULL;
    if (library_is_outdated(*member))
      diag_error(context, "%s was linked by rdclink 1.0.0: link it again", (*member)->path);
    if (!(*member)->reaches_code ||
        (table && table->group && text_equal(path_name(table->group), name)))
      continue;
    diag_error(context, "%s was not linked as a member of %s", (*member)->path, name);
    diag_hint(context, "link it with rdclink wrap --group %s", request->binary);
  }
}

void inputs_validate(struct context *context, const struct request *request,
                     const struct inputs *inputs) {
  if (request->role.is_group) check_members(context, request, inputs);
  EACH (each, inputs->problems) {
    /* The linker judges these. The warning explains a device symbol that then is missing. */
    if (request->delivery == DELIVER_WRAPPED)
      diag_warning(context, "%s", *each);
    else
      diag_error(context, "%s", *each);
  }
  EACH (member, inputs->members)
    if (member->damage) diag_error(context, "%s: %s", member->unit.name, member->damage);
  if (inputs->modules.count > LIMIT_MODULES)
    diag_error(context, "the inputs have over %d modules, the limit", LIMIT_MODULES);
  if (request->role.is_library) check_for_library(context, request, inputs);
  warn_of_missing(context, inputs);
  /* nvcc takes these too. The compiler has more libraries than the linker's folders show. */
  EACH (name, inputs->not_found)
    if (request->delivery != DELIVER_WRAPPED &&
        !text_among(*name, "stdc++ gcc gcc_s gcc_eh gomp gfortran quadmath atomic asan ubsan tsan "
                           "omp c++ stdc++fs cuda"))
      diag_warning(context, "cannot find -l%s: any device code in it is left out", *name);
}
