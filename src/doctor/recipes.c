/* The proofs are built as a user builds: with nvcc, the host compiler and rdclink's own commands.
 * So they test what users get, however the registration code works inside. */
#include "doctor/recipes.h"

#include "base/path.h"
#include "format/elf_file.h"
#include "host/run_environment.h"
#include "toolkit/compiler.h"

enum step {
  COMPILE_C,
  COMPILE_CUDA, /* to machine code and PTX */
  COMPILE_CUDA_WITHOUT_PTX,
  COMPILE_CUDA_FOR_LTO,
  DEVICE_LINK_BY_NVCC,
  LINK_WITHOUT_RDCLINK,
  LINK_WITHOUT_RDCLINK_WITH_CUDART,
  LINK_PROGRAM,
  LINK_LIBRARY,
  LINK_GROUP,
};

struct recipe {
  const char *output;
  enum step step;
  const char *inputs;  /* sources, and the outputs of earlier recipes */
  const char *options; /* rdclink's, or NULL */
};

static const struct recipe recipes[] = {
    {"counter.o", COMPILE_CUDA, "counter.cu", NULL},
    {"left.o", COMPILE_CUDA, "left.cu", NULL},
    {"right.o", COMPILE_CUDA, "right.cu", NULL},
    {"lender.o", COMPILE_CUDA, "lender.cu", NULL},
    {"borrower.o", COMPILE_CUDA, "borrower.cu", NULL},
    {"reader.o", COMPILE_CUDA_WITHOUT_PTX, "reader.cu", NULL},
    {"solver.o", COMPILE_CUDA, "solver.cu", NULL},
    {"light.o", COMPILE_CUDA, "light.cu", NULL},
    {"heavy.o", COMPILE_CUDA, "heavy.cu", NULL},
    {"counter_lto.o", COMPILE_CUDA_FOR_LTO, "counter.cu", NULL},
    {"right_lto.o", COMPILE_CUDA_FOR_LTO, "right.cu", NULL},
    {"tables.o", COMPILE_CUDA_FOR_LTO, "tables.cu", NULL},
    {"lookup.o", COMPILE_CUDA_FOR_LTO, "lookup.cu", NULL},
    {"runner.o", COMPILE_C, "runner.c", NULL},

    {"libcounter.so", LINK_LIBRARY, "counter.o", NULL},
    /* These two need another library's code and ask for no image, so they get none. */
    {"libleft.so", LINK_LIBRARY, "left.o libcounter.so", NULL},
    {"libright.so", LINK_LIBRARY, "right.o libcounter.so", NULL},
    {"left_plugin.so", LINK_LIBRARY, "left.o libcounter.so", "--plugin"},
    {"left_member.so", LINK_LIBRARY, "left.o libcounter.so",
     "--plugin --group libboth.rdcgroup.so"},
    {"right_member.so", LINK_LIBRARY, "right.o libcounter.so",
     "--plugin --group libboth.rdcgroup.so"},
    {"libboth.rdcgroup.so", LINK_GROUP, "left_member.so right_member.so", NULL},
    {"liblender.so", LINK_LIBRARY, "lender.o", NULL},
    {"borrower.so", LINK_LIBRARY, "borrower.o liblender.so", "--plugin"},
    {"reader.so", LINK_LIBRARY, "reader.o liblender.so", "--plugin"},
    {"libsolver.so", LINK_LIBRARY, "solver.o", NULL},
    {"light.so", LINK_LIBRARY, "light.o libsolver.so", "--plugin"},
    {"heavy.so", LINK_LIBRARY, "heavy.o libsolver.so", "--plugin"},
    {"libcounter_lto.so", LINK_LIBRARY, "counter_lto.o", "-dlto"},
    {"right_lto.so", LINK_LIBRARY, "right_lto.o libcounter_lto.so", "--plugin -dlto"},

    {"stock_link.o", DEVICE_LINK_BY_NVCC, "counter.o", NULL},
    {"stock_program", LINK_WITHOUT_RDCLINK_WITH_CUDART, "runner.o counter.o stock_link.o", NULL},
    {"opener", LINK_WITHOUT_RDCLINK, "runner.o", NULL},
    {"plain_program", LINK_WITHOUT_RDCLINK, "runner.o libleft.so libright.so", NULL},
    {"linked_program", LINK_PROGRAM, "runner.o libleft.so libright.so", NULL},
    {"lending_program", LINK_PROGRAM, "runner.o counter.o", "--lend"},
    /* It leaves next_count() to the program. */
    {"right_plugin.so", LINK_LIBRARY, "right.o", "--plugin -w"},
    /* --time says into how many parts the link went, or why it stayed whole. */
    {"lto_program", LINK_PROGRAM, "runner.o tables.o lookup.o", "-dlto --lto-parts 1000 --time"},
};

struct tools {
  struct arena *arena;
  const char *rdclink, *nvcc;
  string_list host_compiler, rdc_flags, library_folders;
  arch_list archs;
};

static string_list host_compiler(struct arena *arena) {
  string_list words = {0};
  if (!setting("CXX") || compiler_words(arena, setting("CXX"), &words) || !words.count)
    return text_split(arena, "g++", ' ');
  /* The commands run in another folder. */
  const char *found = path_find_program(arena, words.items[0]);
  if (found) words.items[0] = path_absolute(arena, found);
  return words;
}

static void add_nvcc(const struct tools *tools, enum step step, string_list *command) {
  struct arena *arena = tools->arena;
  LIST_ADD(arena, *command, tools->nvcc, step == DEVICE_LINK_BY_NVCC ? "-dlink" : "-dc",
           "-std=c++17", "-Xcompiler=-fPIC", "-Wno-deprecated-gpu-targets");
  list_append(arena, command, tools->rdc_flags);
  EACH (arch, tools->archs) {
    const char *ptx = arch_text(arena, CODE_PTX, *arch);
    const char *code = arch_text(arena, step == COMPILE_CUDA_FOR_LTO ? CODE_LTO : CODE_SASS, *arch);
    if (step != COMPILE_CUDA_WITHOUT_PTX) code = text_format(arena, "[%s,%s]", code, ptx);
    PUSH(arena, *command, text_format(arena, "-gencode=arch=%s,code=%s", ptx, code));
  }
}

static void add_rdclink(const struct tools *tools, const char *name, const struct recipe *recipe,
                        string_list *command) {
  struct arena *arena = tools->arena;
  LIST_ADD(arena, *command, tools->rdclink, name, "--no-cache", "--nvcc", tools->nvcc);
  if (recipe->options) list_append(arena, command, text_split(arena, recipe->options, ' '));
}

/* The runner finds its functions with dlsym, so the linker sees no use of them. */
static void add_host_link(const struct tools *tools, const struct recipe *recipe,
                          string_list *command) {
  struct arena *arena = tools->arena;
  list_append(arena, command, tools->host_compiler);
  PUSH(arena, *command, "-Wl,-rpath,$ORIGIN");
  if (recipe->step == LINK_LIBRARY)
    LIST_ADD(arena, *command, "-shared", text_format(arena, "-Wl,-soname,%s", recipe->output));
  else
    LIST_ADD(arena, *command, "-rdynamic", "-Wl,--no-as-needed");
}

static string_list command_of(const struct tools *tools, const struct recipe *recipe) {
  struct arena *arena = tools->arena;
  string_list command = {0}, libraries = {0};
  switch (recipe->step) {
  case COMPILE_C:
    command = list_copy(arena, tools->host_compiler);
    LIST_ADD(arena, command, "-c", "-fPIC", "-D_GNU_SOURCE", "-x", "c");
    break;
  case COMPILE_CUDA:
  case COMPILE_CUDA_WITHOUT_PTX:
  case COMPILE_CUDA_FOR_LTO:
  case DEVICE_LINK_BY_NVCC: add_nvcc(tools, recipe->step, &command); break;
  case LINK_WITHOUT_RDCLINK:
    add_host_link(tools, recipe, &command);
    PUSH(arena, libraries, "-ldl");
    break;
  case LINK_WITHOUT_RDCLINK_WITH_CUDART:
    add_host_link(tools, recipe, &command);
    EACH (folder, tools->library_folders)
      LIST_ADD(arena, libraries, "-L", *folder, "-Xlinker", "-rpath", "-Xlinker", *folder);
    LIST_ADD(arena, libraries, "-lcudart", "-ldl");
    break;
  case LINK_PROGRAM:
  case LINK_LIBRARY:
    add_rdclink(tools, "wrap", recipe, &command);
    add_host_link(tools, recipe, &command);
    /* As CMake names it. rdclink swaps in the shared one. */
    EACH (folder, tools->library_folders) LIST_ADD(arena, libraries, "-L", *folder);
    LIST_ADD(arena, libraries, "-lcudadevrt", "-lcudart_static", "-lrt", "-lpthread", "-ldl");
    break;
  case LINK_GROUP:
    add_rdclink(tools, "group", recipe, &command);
    LIST_ADD(arena, command, "-ccbin", tools->host_compiler.items[0]);
    break;
  }
  list_append(arena, &command, text_split(arena, recipe->inputs, ' '));
  LIST_ADD(arena, command, "-o", recipe->output);
  list_append(arena, &command, libraries);
  return command;
}

struct task *recipe_for_gpu_list(struct context *context) {
  struct task *task = NEW(context->arena, struct task);
  *task = (struct task){.name = "list_gpus", .job.command = host_compiler(context->arena)};
  LIST_ADD(context->arena, task->job.command, "-x", "c", "list_gpus.c", "-o", task->name, "-ldl");
  return task;
}

task_list recipes_for_proofs(struct context *context, const struct toolkit *toolkit,
                             arch_list archs) {
  struct arena *arena = context->arena;
  const char *self = path_real(arena, "/proc/self/exe");
  struct tools tools = {.arena = arena,
                        .rdclink = self ? self : "rdclink",
                        .nvcc = path_absolute(arena, toolkit->nvcc),
                        .host_compiler = host_compiler(arena),
                        .rdc_flags = toolkit_rdc_flags(context, toolkit->nvcc, NULL),
                        .library_folders =
                            toolkit_library_folders(arena, toolkit, machine_native(), NULL),
                        .archs = archs};
  task_list tasks = {0};
  for (const struct recipe *recipe = recipes; recipe < recipes + COUNT_OF(recipes); recipe++) {
    struct task *task = NEW(arena, struct task);
    *task = (struct task){.name = recipe->output, .job.command = command_of(&tools, recipe)};
    PUSH(arena, task->job.settings, NO_IMAGE_VARIABLE "=");
    EACH (input, text_split(arena, recipe->inputs, ' ')) {
      struct task *need = tasks_find(tasks, *input);
      if (need) PUSH(arena, task->needs, need);
    }
    PUSH(arena, tasks, task);
  }
  return tasks;
}
