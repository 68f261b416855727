#include "nvlink/link_job.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "format/ar.h"
#include "format/cubin.h"
#include "nvlink/user_options.h"

static void add_user_flags(struct arena *arena, string_list flags, string_list *command) {
  EACH (flag, user_options_anchor(arena, flags))
    if (!text_among(*flag, "-use-host-info --use-host-info -ignore-host-info --ignore-host-info"))
      PUSH(arena, *command, *flag);
}

struct nvlink_job nvlink_job_create(struct arena *arena, const struct nvlink_settings *settings,
                                    module_list modules, struct arch arch) {
  const char *name = arch_text(arena, CODE_SASS, arch);
  module_list served = {0};
  EACH (module, modules)
    if (fatbin_offer(arena, &(*module)->fatbin, arch, settings->lto).count)
      PUSH(arena, served, *module);
  return (struct nvlink_job){.settings = settings,
                             .modules = served,
                             .arch = arch,
                             .name = name,
                             .label = name,
                             .messages = "",
                             .entry = bytes_of_text("")};
}

entry_list nvlink_job_offer(struct arena *arena, const struct nvlink_job *job,
                            const struct module *module) {
  return fatbin_offer(arena, &module->fatbin, job->arch, job->settings->lto);
}

const struct fatbin_entry *nvlink_job_code(const struct nvlink_job *job,
                                           const struct module *module) {
  const struct fatbin_entry *entry = fatbin_choose(&module->fatbin, job->arch, job->settings->lto);
  return entry ? entry : module->fatbin.entries.items;
}

static const char *file_of(struct arena *arena, const struct nvlink_job *job,
                           const char *extension) {
  return text_format(arena, "%s.%s", job->name, extension);
}

/* Whether releases of nvlink differ on taking it. It says that it passes over an object, but not a
 * member of an archive, so such a module gets a file of its own. */
static bool is_doubtful(const struct nvlink_job *job, const struct module *module) {
  const struct fatbin_entry *entry = fatbin_choose(&module->fatbin, job->arch, job->settings->lto);
  return !entry || (entry->arch.suffix == 'a' && job->arch.suffix != 'a');
}

static bool keeps_debug_information(const struct nvlink_job *job) {
  return job->settings->debug && !job->settings->lto;
}

static string_list assemble_command(struct arena *arena, const struct nvlink_job *job) {
  string_list command = {0};
  LIST_ADD(arena, command, job->settings->toolkit->ptxas, "-m64",
           text_format(arena, "-arch=%s", job->name));
  list_append(arena, &command, job->flags);
  LIST_ADD(arena, command, "input", "-o", "output");
  return command;
}

/* The device runtime stays out: given any machine code, nvlink keeps all of the IR. */
static string_list optimize_command(struct arena *arena, const struct nvlink_job *job) {
  string_list command = {0};
  LIST_ADD(arena, command, job->settings->toolkit->nvlink, "-m64",
           text_format(arena, "--arch=%s", job->name), "-ignore-host-info", "-dlto",
           "-nvvmpath=nvvm", "-emit-ptx");
  list_append(arena, &command, job->flags);
  if (job->input.size) PUSH(arena, command, "-optf=input");
  LIST_ADD(arena, command, file_of(arena, job, "a"), "-o", "output");
  return command;
}

string_list nvlink_job_link_command(struct arena *arena, const struct nvlink_job *job) {
  if (job->kind == JOB_OPTIMIZE) return optimize_command(arena, job);
  if (job->kind == JOB_ASSEMBLE) return assemble_command(arena, job);
  const struct device_options *options = job->settings->options;
  string_list command = {0};
  LIST_ADD(arena, command, job->settings->toolkit->nvlink, "-m64",
           text_format(arena, "--arch=%s", job->name),
           job->settings->machine == EM_AARCH64 ? "-cpu-arch=AARCH64" : "-cpu-arch=X86_64");
  if (keeps_debug_information(job)) PUSH(arena, command, "-g");
  if (!job->settings->prune) PUSH(arena, command, "-ignore-host-info");
  if (job->settings->lto) {
    LIST_ADD(arena, command, "-dlto", "-nvvmpath=nvvm");
    add_user_flags(arena, options->lto_flags, &command);
  }
  add_user_flags(arena, options->nvlink_flags, &command);
  EACH (module, job->modules)
    if (is_doubtful(job, *module))
      PUSH(arena, command, text_format(arena, "%td.o", module - job->modules.items));
  PUSH(arena, command, file_of(arena, job, "a"));
  if (job->settings->devrt) PUSH(arena, command, "libcudadevrt.a");
  LIST_ADD(arena, command, "-o", file_of(arena, job, "cubin"));
  return command;
}

string_list nvlink_job_fatbinary_command(struct arena *arena, const struct nvlink_job *job) {
  string_list command = {0};
  LIST_ADD(arena, command, job->settings->toolkit->fatbinary,
           text_format(arena, "--create=%s", file_of(arena, job, "fatbin")), "-64",
           "--cmdline=--compile-only  ", "-link");
  if (keeps_debug_information(job)) PUSH(arena, command, "-g");
  if (job->settings->stays_plain) PUSH(arena, command, "-compress=false");
  add_user_flags(arena, job->settings->options->fatbinary_flags, &command);
  PUSH(arena, command,
       text_format(arena, "--image3=kind=elf,sm=%s,file=%s", text_after(job->name, "sm_"),
                   file_of(arena, job, "cubin")));
  return command;
}

static const char *job_path(struct context *context, const struct nvlink_job *job,
                            const char *name) {
  return scratch_path(context, path_join(context->arena, job->folder, name));
}

static bool link_into_folder(struct context *context, const struct nvlink_job *job,
                             const char *target, const char *name) {
  const char *path = job_path(context, job, name);
  return !target ||
         (path_make_folder(context->arena, path_folder(context->arena, path)) &&
          (symlink(path_absolute(context->arena, target), path) == 0 || errno == EEXIST));
}

/* nvlink knows the device runtime by its file name, and seeks libnvvm in one place only. */
static bool make_folder(struct context *context, const struct nvlink_job *job) {
  const char *folder = scratch_path(context, job->folder);
  if (!folder) return false;
  if ((mkdir(folder, 0700) == 0 || errno == EEXIST) &&
      link_into_folder(context, job, job->settings->devrt_path, "libcudadevrt.a") &&
      link_into_folder(context, job, job->settings->libnvvm, "nvvm/lib64/libnvvm.so"))
    return true;
  return diag_error(context, "cannot write a temporary file in %s: %s",
                    path_folder(context->arena, context->scratch), strerror(errno));
}

bool nvlink_job_prepare(struct context *context, const struct nvlink_job *job) {
  if (!make_folder(context, job)) return false;
  if (job->input.size && !scratch_write(context, path_join(context->arena, job->folder, "input"),
                                        one_piece(context->arena, job->input)))
    return false;
  if (job->kind == JOB_ASSEMBLE) return true;
  const bool references = job->settings->prune && job->kind == JOB_LINK;
  struct arena brief = {0};
  ar_source_list members = {0};
  EACH (module, job->modules) {
    bytes_list entries = {0};
    EACH (entry, nvlink_job_offer(&brief, job, *module)) PUSH(&brief, entries, (*entry)->whole);
    const bytes_list fatbin = fatbin_build(&brief, entries);
    const struct ar_source member = {
        text_format(&brief, "%td.o", module - job->modules.items),
        module_object(&brief, *module, fatbin, job->settings->machine, references)};
    if (job->kind == JOB_LINK && is_doubtful(job, *module))
      scratch_write(context, path_join(&brief, job->folder, member.name), member.pieces);
    else
      PUSH(&brief, members, member);
  }
  bytes_list archive;
  problem failure = ar_write(&brief, members, &archive);
  const bool written =
      failure ? diag_error(context, "cannot write nvlink's input: %s", failure)
              : scratch_write(context, path_join(&brief, job->folder, file_of(&brief, job, "a")),
                              archive) != NULL;
  arena_free(&brief);
  return written && !context->errors;
}

const struct module *nvlink_job_module_named(const struct nvlink_job *job, const char *name) {
  if (text_starts(name, "libcudadevrt.a")) return job->settings->devrt;
  const char *member = text_starts(name, "sm_") ? strstr(name, ".a:") : NULL;
  char *end;
  const size_t index = strtoul(member ? member + strlen(".a:") : name, &end, 10);
  if (!text_equal(end, ".o")) return NULL;
  return index < job->modules.count ? job->modules.items[index] : NULL;
}

string_list nvlink_job_undefined(struct arena *arena, const struct nvlink_job *job) {
  static const char phrase[] = "Undefined reference to '";
  string_list names = {0};
  for (const char *at = job->messages; (at = strstr(at, phrase));) {
    at += strlen(phrase);
    PUSH(arena, names, text_copy(arena, at, strcspn(at, "'")));
  }
  return names;
}

int64_t nvlink_job_memory(const struct nvlink_job *job) {
  enum { BASE = 64 << 20, LINKING_FACTOR = 16, COMPILING_FACTOR = 200 };
  int64_t memory = BASE + (int64_t)job->input.size * COMPILING_FACTOR;
  EACH (module, job->modules) {
    const struct fatbin_entry *entry = nvlink_job_code(job, *module);
    const bool compiles = entry->kind != CODE_SASS || job->arch.number >= 100;
    memory += (int64_t)entry->plain_size * (compiles ? COMPILING_FACTOR : LINKING_FACTOR);
  }
  return memory;
}

/* On a full disk, ptxas and nvlink write what fits, and exit with 0. */
static const char cut_off[] = "it is cut off, as on a full disk";

static problem collect_part(struct context *context, struct nvlink_job *job) {
  problem failure = file_map(context->arena, job_path(context, job, "output"), &job->entry);
  unlink(job_path(context, job, "input"));
  unlink(job_path(context, job, "output"));
  unlink(job_path(context, job, file_of(context->arena, job, "a")));
  if (failure) return failure;
  if (job->kind == JOB_ASSEMBLE && !cubin_is_whole(job->entry)) return cut_off;
  return job->entry.size ? NULL : "it is empty";
}

problem nvlink_job_check_cubin(struct context *context, const struct nvlink_job *job) {
  struct arena brief = {0};
  struct bytes cubin;
  const char *path = job_path(context, job, file_of(context->arena, job, "cubin"));
  const bool is_whole = !file_map(&brief, path, &cubin) && cubin_is_whole(cubin);
  arena_free(&brief);
  return is_whole ? NULL : cut_off;
}

/* PTX does not say how long it is. But a full disk cuts a file at the end of a block. */
bool nvlink_job_may_be_cut_off(const struct nvlink_job *job) {
  enum { SMALLEST_BLOCK = 512 };
  return job->kind == JOB_OPTIMIZE && job->entry.size % SMALLEST_BLOCK == 0;
}

problem nvlink_job_collect(struct context *context, struct nvlink_job *job) {
  if (job->kind != JOB_LINK) return collect_part(context, job);
  struct arena *arena = context->arena;
  struct bytes contents;
  struct fatbin fatbin;
  problem failure =
      file_map(arena, job_path(context, job, file_of(arena, job, "fatbin")), &contents);
  if (!failure) failure = fatbin_read(arena, contents, &fatbin);
  if (!failure && !fatbin.entries.count) failure = "it holds no code";
  if (!failure)
    bytes_slice(fatbin.bytes, FATBIN_HEADER_SIZE, fatbin.bytes.size - FATBIN_HEADER_SIZE,
                &job->entry);
  static const char *const extensions[] = {"a", "cubin", "fatbin"};
  for (size_t i = 0; i < COUNT_OF(extensions); i++)
    unlink(job_path(context, job, file_of(arena, job, extensions[i])));
  return failure;
}
