#include "link/runtime_object.h"

#include "base/embed.h"
#include "base/file.h"
#include "toolkit/compiler.h"

/* The Makefile builds these files, and tells the assembler where they are. */
EMBED(sharing_code, "sharing.o");
EMBED(sharing_source, "sharing.c");
EMBED(alone_code, "alone.o");
EMBED(alone_source, "alone.c");

static bool cross_compile(struct context *context, uint16_t machine, string_list compiler,
                          struct bytes text, struct bytes *code) {
  struct arena *arena = context->arena;
  const char *source = scratch_write(context, "registration.c", one_piece(arena, text));
  if (!source) return false;
  const char *output = scratch_path(context, "registration.o");
  string_list command = compiler_command(arena, compiler, machine);
  list_append(arena, &command, text_split(arena, RUNTIME_FLAGS, ' '));
  PUSH(arena, command, machine == EM_AARCH64 ? PROTECTION_AARCH64 : PROTECTION_X86_64);
  LIST_ADD(arena, command, "-x", "c", "-c", source, "-o", output);
  const char *purpose =
      text_format(arena, "cannot compile the registration code for %s", machine_name(machine));
  if (!compiler_step(context, command, purpose)) return false;
  problem failure = file_map(arena, output, code);
  return !failure || diag_error(context, "%s: %s", purpose, failure);
}

bool runtime_object_load(struct context *context, uint16_t machine, string_list compiler,
                         bool is_alone, struct object *object) {
  struct bytes code = is_alone ? EMBEDDED(alone_code) : EMBEDDED(sharing_code);
  const struct bytes source = is_alone ? EMBEDDED(alone_source) : EMBEDDED(sharing_source);
  if (machine != machine_native() && !cross_compile(context, machine, compiler, source, &code))
    return false;
  struct elf_file file;
  problem failure = elf_file_open(context->arena, code, &file);
  if (!failure && file.header.e_machine != machine) failure = "name a compiler for it with -ccbin";
  if (!failure) failure = object_import(context->arena, &file, object);
  return !failure || diag_error(context, "cannot make the registration code for %s: %s",
                                machine_name(machine), failure);
}
