/* What rdclink says about itself. */
#include <stdio.h>

#include "base/path.h"
#include "cli/commands.h"

static const char help[] =
    "rdclink links CUDA relocatable device code across shared libraries.\n"
    "\n"
    "Usage:\n"
    "  rdclink run [--lto] [--no-image] COMMAND...\n"
    "                                             run any build with rdclink in its links;\n"
    "                                             --lto gives it device LTO\n"
    "  rdclink wrap [OPTIONS] COMPILER ARG...     run a host link, with pack or link added\n"
    "  rdclink link [OPTIONS] -o OBJECT INPUT...  the device link, in place of nvcc -dlink\n"
    "  rdclink pack --library LIBRARY -o OBJECT INPUT...\n"
    "                                             write a library's companion and its own object\n"
    "  rdclink group -o LIBRARY MEMBER...         write one image for several plugins\n"
    "  rdclink check [--arch sm_NN] [--global LIBRARY] PATH...\n"
    "                                             verify binaries, folders or wheels, with no GPU\n"
    "  rdclink doctor [--json] [--timeout SECONDS] [--nvcc PROGRAM]\n"
    "                                             try what rdclink relies on, on every GPU here\n"
    "  rdclink inspect [--json | --dot] FILE...   show modules, architectures and symbols\n"
    "  rdclink inspect --quiet FILE...            exit with 0 if they have relocatable code\n"
    "  rdclink why SYMBOL FILE...                 show who defines and uses a device symbol\n"
    "  rdclink cache stats | clear\n"
    "  rdclink --cmake-include                    print the file for CMAKE_PROJECT_INCLUDE\n"
    "  rdclink --help | --version\n"
    "\n"
    "rdclink-cc, rdclink-c++ and rdclink-nvcc are compilers with wrap in front, in one word.\n"
    "An INPUT is an object, an archive, a shared library, -L, -l, or @file.\n"
    "\n"
    "Options, besides those of nvcc -dlink (-arch, -gencode, -dlto, -G, -Xnvlink, ...):\n"
    "  --no-image                   give a shared library no image of its own\n"
    "  --resolve                    give it one of itself and the libraries that it needs\n"
    "  --plugin                     the same, for a library that nothing links against\n"
    "  --separate                   as --resolve, and keep it out of its users' images\n"
    "  --lend                       let a program's plugins use its device code\n"
    "  --program PROGRAM            a library may use the device code of this program\n"
    "  --jit                        let kernels compiled at run time use its variables\n"
    "  --group LIBRARY              make the output a member of this group\n"
    "  --companion LIBRARY=ARCHIVE  take a library's device code from this archive\n"
    "  --ignore LIBRARY             leave this library's device code alone\n"
    "  --spare FILE                 link this too, if a device symbol is missing without it\n"
    "  --depfile FILE               list the files read, for make or Ninja; -MP adds empty rules\n"
    "  --keep-object FILE           wrap: write the injected object here\n"
    "  --no-rpath                   wrap: add no run path for libcudart.so\n"
    "  --try-lto                    device LTO for the modules that can take it\n"
    "  --lto-parts N                run device LTO in at most N parts; 1 is nvlink's own link\n"
    "  --nvcc PROGRAM               use this toolkit\n"
    "  --no-cache, --explain-cache  do without the cache; say why it hit or missed\n"
    "  -v, --dry-run, --time        print the commands; run nothing; time the passes\n"
    "  --rdclink-options=FILE       read more options, from anywhere on a wrapped line\n"
    "\n"
    "Exit status: 0 success, 1 a link, check or proof failed, 2 wrong usage. run and wrap pass on\n"
    "that of their command. The manual page, rdclink(1), has the rest.\n";

int command_help(struct context *context, string_list arguments) {
  (void)context, (void)arguments;
  fputs(help, stdout);
  return EXIT_OK;
}

int command_version(struct context *context, string_list arguments) {
  (void)context, (void)arguments;
  puts("rdclink " RDCLINK_VERSION);
  return EXIT_OK;
}

/* The package lies beside the program in a build folder, and under share in a prefix. */
const char *cmake_package_file(struct context *context, const char *name) {
  struct arena *arena = context->arena;
  const char *self = path_real(arena, "/proc/self/exe");
  const char *folder = self ? path_folder(arena, self) : ".";
  string_list folders = {0};
  LIST_ADD(arena, folders, path_join(arena, folder, "share/cmake/RdcLink"),
           path_join(arena, path_folder(arena, folder), "share/cmake/RdcLink"));
  const char *file = path_search(arena, folders, name);
  if (!file) diag_error(context, "cannot find %s in %s", name, folders.items[1]);
  return file;
}

int command_cmake_include(struct context *context, string_list arguments) {
  (void)arguments;
  const char *file = cmake_package_file(context, "RdcLinkInclude.cmake");
  if (file) puts(file);
  return file ? EXIT_OK : EXIT_FAILED;
}
