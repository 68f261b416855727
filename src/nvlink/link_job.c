#include "nvlink/link_job.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "format/ar.h"

static const char file_options[] =
    "-dot --dot-file -optf --options-file --register-link-binaries -time --time";

static bool takes_file(const char *flag) {
  char name[32] = "";
  const size_t length = strcspn(flag, "=");
  return length < sizeof name && text_among(memcpy(name, flag, length), file_options);
}

bool recipe_names_files(const struct recipe *recipe) {
  FOR_EACH (flag, recipe->request->device.nvlink_flags)
    if (takes_file(*flag)) return true;
  return false;
}

static void add_user_flags(struct arena *arena, string_list flags, string_list *command) {
  for (size_t i = 0; i < flags.count; i++) {
    const char *flag = flags.items[i], *equals = strchr(flag, '=');
    if (text_among(flag, "-use-host-info --use-host-info -ignore-host-info --ignore-host-info"))
      continue;
    if (!takes_file(flag) || (!equals && i + 1 == flags.count)) {
      PUSH(arena, *command, flag);
      continue;
    }
    const char *file = equals ? equals + 1 : flags.items[++i];
    LIST_ADD(arena, *command, text_copy(arena, flag, strcspn(flag, "=")),
             path_absolute(arena, file));
  }
}

static const char *file_of(struct arena *arena, const struct slice *slice, const char *extension) {
  return text_format(arena, "%s.%s", slice->name, extension);
}

static bool keeps_debug_information(const struct recipe *recipe) {
  return recipe->selection->debug && !recipe->selection->lto;
}

string_list slice_nvlink_command(struct arena *arena, const struct recipe *recipe,
                                 const struct slice *slice) {
  const struct device_options *options = &recipe->request->device;
  string_list command = {0};
  LIST_ADD(arena, command, recipe->toolkit->nvlink, "-m64",
           text_format(arena, "--arch=%s", slice->name),
           recipe->machine == EM_AARCH64 ? "-cpu-arch=AARCH64" : "-cpu-arch=X86_64");
  if (keeps_debug_information(recipe)) PUSH(arena, command, "-g");
  if (!recipe->prune) PUSH(arena, command, "-ignore-host-info");
  if (recipe->selection->lto) {
    LIST_ADD(arena, command, "-dlto", "-nvvmpath=nvvm");
    list_append(arena, &command, options->lto_flags);
  }
  add_user_flags(arena, options->nvlink_flags, &command);
  PUSH(arena, command, file_of(arena, slice, "a"));
  if (recipe->selection->devrt) PUSH(arena, command, "libcudadevrt.a");
  LIST_ADD(arena, command, "-o", file_of(arena, slice, "cubin"));
  return command;
}

string_list slice_fatbinary_command(struct arena *arena, const struct recipe *recipe,
                                    const struct slice *slice) {
  string_list command = {0};
  LIST_ADD(arena, command, recipe->toolkit->fatbinary,
           text_format(arena, "--create=%s", file_of(arena, slice, "fatbin")), "-64",
           "--cmdline=--compile-only  ", "-link");
  if (keeps_debug_information(recipe)) PUSH(arena, command, "-g");
  list_append(arena, &command, recipe->request->device.fatbinary_flags);
  PUSH(arena, command,
       text_format(arena, "--image3=kind=elf,sm=%s,file=%s", text_after(slice->name, "sm_"),
                   file_of(arena, slice, "cubin")));
  return command;
}

static bool link_into_scratch(struct context *context, const char *target, const char *name) {
  const char *path = scratch_path(context, name);
  if (!path) return false;
  if (path_make_folder(context->arena, path_folder(context->arena, path)) &&
      (symlink(path_absolute(context->arena, target), path) == 0 || errno == EEXIST))
    return true;
  return diag_error(context, "cannot write a temporary file in %s: %s",
                    path_folder(context->arena, context->scratch), strerror(errno));
}

/* nvlink knows the device runtime by its file name, and seeks libnvvm in one place only. */
bool recipe_prepare(struct context *context, const struct recipe *recipe) {
  const char *devrt = recipe->selection->devrt_path;
  return (!devrt || link_into_scratch(context, devrt, "libcudadevrt.a")) &&
         (!recipe->libnvvm || link_into_scratch(context, recipe->libnvvm, "nvvm/lib64/libnvvm.so"));
}

bool slice_prepare(struct context *context, const struct recipe *recipe,
                   const struct slice *slice) {
  struct arena brief = {0};
  ar_source_list members = {0};
  FOR_EACH (module, recipe->selection->linked) {
    const struct fatbin_entry *entry =
        fatbin_choose(&(*module)->fatbin, slice->arch, recipe->selection->lto);
    const bytes_list fatbin = fatbin_build(&brief, one_piece(&brief, entry->whole));
    const struct ar_source member = {
        text_format(&brief, "%zu.o", members.count),
        module_object(&brief, *module, fatbin, recipe->machine, recipe->prune)};
    PUSH(&brief, members, member);
  }
  bytes_list archive;
  problem failure = ar_write(&brief, members, &archive);
  const bool written = failure
                           ? diag_error(context, "cannot write nvlink's input: %s", failure)
                           : scratch_write(context, file_of(&brief, slice, "a"), archive) != NULL;
  arena_free(&brief);
  return written;
}

struct module *slice_module_named(const struct selection *selection, const char *name) {
  if (text_starts(name, "libcudadevrt.a")) return selection->devrt;
  const char *member = text_starts(name, "sm_") ? strstr(name, ".a:") : NULL;
  if (!member) return NULL;
  const size_t index = strtoul(member + strlen(".a:"), NULL, 10);
  return index < selection->linked.count ? selection->linked.items[index] : NULL;
}

int64_t slice_memory(const struct recipe *recipe, const struct slice *slice) {
  enum { BASE = 64 << 20, LINKING_FACTOR = 16, COMPILING_FACTOR = 200 };
  int64_t memory = BASE;
  FOR_EACH (module, recipe->selection->linked) {
    const struct fatbin_entry *entry =
        fatbin_choose(&(*module)->fatbin, slice->arch, recipe->selection->lto);
    const bool compiles = entry->kind != CODE_SASS || slice->arch.number >= 100;
    memory += (int64_t)entry->plain_size * (compiles ? COMPILING_FACTOR : LINKING_FACTOR);
  }
  return memory;
}

problem slice_collect(struct context *context, struct slice *slice) {
  struct arena *arena = context->arena;
  struct bytes contents;
  struct fatbin fatbin;
  problem failure =
      file_map(arena, scratch_path(context, file_of(arena, slice, "fatbin")), &contents);
  if (!failure) failure = fatbin_read(arena, contents, &fatbin);
  if (!failure && !fatbin.entries.count) failure = "it holds no code";
  if (!failure)
    bytes_slice(fatbin.bytes, FATBIN_HEADER_SIZE, fatbin.bytes.size - FATBIN_HEADER_SIZE,
                &slice->entry);
  static const char *const extensions[] = {"a", "cubin", "fatbin"};
  for (size_t i = 0; i < COUNT_OF(extensions); i++)
    unlink(scratch_path(context, file_of(arena, slice, extensions[i])));
  return failure;
}
