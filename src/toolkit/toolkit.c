#include "toolkit/toolkit.h"

#include <string.h>

#include "base/file.h"
#include "base/job.h"
#include "base/path.h"
#include "format/elf_file.h"

static const char *default_nvcc(struct arena *arena) {
  /* As for CMake, CUDACXX may hold flags, or name another compiler. */
  const char *compiler = setting("CUDACXX"), *home = setting("CUDA_HOME");
  if (compiler && !path_is_program(compiler)) compiler = text_split(arena, compiler, ' ').items[0];
  const char *const candidates[] = {
      compiler && text_starts(path_name(compiler), "nvcc") ? compiler : "nvcc",
      "nvcc",
      path_join(arena, home ? home : "/usr/local/cuda", "bin/nvcc"),
  };
  for (size_t i = 0; i < COUNT_OF(candidates); i++) {
    const char *found = path_find_program(arena, candidates[i]);
    if (found) return found;
  }
  return NULL;
}

/* What nvcc would run for a device link. */
static const char *plan_of(struct context *context, const char *nvcc, const char *flag) {
  struct job job = {0};
  LIST_ADD(context->arena, job.command, nvcc, "--dryrun", "-dlink", flag, "input.o");
  return job_run(context, &job) && !job.status ? buffer_text(&job.output) : "";
}

static bool has_nvlink(struct arena *arena, const char *folder) {
  return path_is_program(path_join(arena, folder, "nvlink"));
}

/* Debian keeps the real nvlink in /usr/bin, away from nvcc's profile. */
static bool is_home(struct arena *arena, const char *folder) {
  struct bytes nvlink;
  return has_nvlink(arena, folder) &&
         (path_is_file(path_join(arena, folder, "nvcc.profile")) ||
          (!file_map(arena, path_join(arena, folder, "nvlink"), &nvlink) && elf_file_is(nvlink)));
}

/* The toolkit's own folder of programs. nvcc may be a compiler cache, or one of a set of scripts
 * that forward to them, and then only nvcc can tell. */
static const char *home_folder(struct context *context, const char *nvcc, const char *beside) {
  struct arena *arena = context->arena;
  const char *folder = path_folder(arena, path_real(arena, nvcc));
  if (is_home(arena, folder)) return folder;
  const char *here = strstr(plan_of(context, nvcc, "-m64"), "_HERE_=");
  const char *told = here ? text_split(arena, strchr(here, '=') + 1, '\n').items[0] : NULL;
  if (told && has_nvlink(arena, told)) return path_real(arena, told);
  return has_nvlink(arena, folder) ? folder : beside;
}

const struct toolkit *toolkit_find(struct context *context, const char *nvcc, bool required) {
  struct arena *arena = context->arena;
  const char *named = nvcc ? nvcc : setting("RDCLINK_NVCC");
  nvcc = named ? path_find_program(arena, named) : default_nvcc(arena);
  if (!nvcc) {
    if (!named && !required) return NULL;
    diag_error(context, "no CUDA toolkit: cannot find %s", named ? named : "nvcc");
    diag_hint(context, "put nvcc on PATH, or name it with --nvcc or RDCLINK_NVCC");
    return NULL;
  }
  const char *beside = path_folder(arena, path_absolute(arena, nvcc));
  const char *home = home_folder(context, nvcc, beside);
  /* Scripts beside nvcc may set up what the programs need. */
  const char *folder = has_nvlink(arena, beside) ? beside : home;
  struct toolkit *toolkit = NEW(arena, struct toolkit);
  *toolkit = (struct toolkit){.nvcc = nvcc,
                              .nvlink = path_join(arena, folder, "nvlink"),
                              .fatbinary = path_join(arena, folder, "fatbinary"),
                              .ptxas = path_join(arena, folder, "ptxas"),
                              .home = home,
                              .root = path_folder(arena, home)};
  const char *missing = path_is_program(toolkit->nvlink) ? toolkit->fatbinary : toolkit->nvlink;
  if (!path_is_program(missing)) {
    diag_error(context, "the CUDA toolkit of %s is incomplete: cannot find %s", nvcc, missing);
    return NULL;
  }
  return toolkit;
}

string_list toolkit_library_folders(struct arena *arena, const struct toolkit *toolkit,
                                    uint16_t machine, const char *target_folder) {
  string_list names = {0}, folders = {0};
  if (target_folder) PUSH(arena, names, text_format(arena, "targets/%s/lib", target_folder));
  if (machine == EM_AARCH64)
    LIST_ADD(arena, names, "targets/sbsa-linux/lib", "targets/aarch64-linux/lib",
             "lib/aarch64-linux-gnu");
  else
    LIST_ADD(arena, names, "targets/x86_64-linux/lib", "lib/x86_64-linux-gnu");
  if (machine == machine_native()) LIST_ADD(arena, names, "lib64", "lib");
  EACH (name, names) {
    const char *folder = path_real(arena, path_join(arena, toolkit->root, *name));
    if (folder) list_add_once(arena, &folders, folder);
  }
  return folders;
}

const char *toolkit_libnvvm(struct arena *arena, const struct toolkit *toolkit) {
  string_list folders = {0};
  PUSH(arena, folders, path_join(arena, toolkit->root, "nvvm/lib64"));
  list_append(arena, &folders, toolkit_library_folders(arena, toolkit, machine_native(), NULL));
  const char *found = path_search(arena, folders, "libnvvm.so");
  return found ? found : path_search(arena, folders, "libnvvm.so.4");
}

/* CUDA 13 hides the host side of kernels and variables, even where they are only declared. And a
 * module that exports no symbol gets a random id, unless there is a seed. */
string_list toolkit_rdc_flags(struct context *context, const char *nvcc, const char *seed) {
  struct job help = {0};
  string_list flags = {0};
  LIST_ADD(context->arena, help.command, nvcc, "--help");
  const char *options = job_run(context, &help) ? buffer_text(&help.output) : "";
  if (strstr(options, "-device-entity-has-hidden-visibility"))
    PUSH(context->arena, flags, "-device-entity-has-hidden-visibility=false");
  if (seed && strstr(options, "-frandom-seed"))
    PUSH(context->arena, flags, text_format(context->arena, "-frandom-seed=s%s", seed));
  return flags;
}

const char *toolkit_release(struct context *context, const struct toolkit *toolkit) {
  struct job job = {0};
  LIST_ADD(context->arena, job.command, toolkit->nvlink, "--version");
  const char *release =
      job_run(context, &job) ? strstr(buffer_text(&job.output), "release ") : NULL;
  if (!release) return "of unknown version";
  release += strlen("release ");
  return text_copy(context->arena, release, strspn(release, "0123456789."));
}

arch_list toolkit_archs(struct context *context, const char *nvcc, const char *keyword) {
  struct arena *arena = context->arena;
  const char *flag = keyword ? text_format(arena, "-arch=%s", keyword) : "-m64";
  arch_list archs = {0};
  EACH (word, text_split(arena, plan_of(context, nvcc, flag), ' ')) {
    enum code_kind kind;
    struct arch arch;
    const char *name = text_after(*word, "--arch=");
    if (name && arch_parse(name, &kind, &arch)) arch_list_add(arena, &archs, arch);
  }
  return archs;
}

bool toolkit_expand_archs(struct context *context, const struct toolkit *toolkit,
                          const char *keyword, arch_list *archs) {
  const arch_list found = toolkit_archs(context, toolkit->nvcc, keyword);
  EACH (arch, found) arch_list_add(context->arena, archs, *arch);
  return found.count ||
         diag_error(context, "%s does not say which architectures -arch=%s stands for",
                    toolkit->nvcc, keyword);
}
