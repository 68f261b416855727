/* Reads wrap's options and the host command, and decides whether there is anything to do. */
#include "link/deliver_wrapped.h"

#include "base/job.h"
#include "base/path.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "inputs/sources.h"
#include "link/pipeline.h"
#include "toolkit/compiler.h"

static const char *nvcc_of(struct arena *arena, string_list command) {
  const size_t end = link_line_driver_end(arena, command);
  for (size_t i = 0; i < end; i++)
    if (text_equal(path_name(command.items[i]), "nvcc")) return command.items[i];
  return NULL;
}

static problem read_options(struct context *context, string_list words, size_t *index,
                            struct request *request) {
  problem failure = NULL;
  while (!failure && *index < words.count && words.items[*index][0] == '-') {
    if (text_equal(words.items[*index], "--")) {
      ++*index;
      break;
    }
    failure = option_read(context, words, index, request);
  }
  return failure;
}

/* nvcc's own options say what the device link is to be, except -v and --dryrun, which are its own.
 */
static problem read_nvcc_command(struct arena *arena, string_list command,
                                 struct request *request) {
  struct device_options *device = &request->device;
  const struct device_options given = *device;
  device->dry_run = false;
  problem failure = nvcc_command_read(arena, command, device, &request->line);
  device->verbose = given.verbose;
  device->dry_run = given.dry_run;
  device->unknown = given.unknown;
  device->unsupported = given.unsupported;
  if (!request->nvcc) request->nvcc = nvcc_of(arena, command);
  return failure;
}

static problem read_command(struct arena *arena, string_list command, struct request *request) {
  const struct link_line options = request->line;
  struct link_line *line = &request->line;
  problem failure = nvcc_of(arena, command) ? read_nvcc_command(arena, command, request)
                                            : link_line_read(arena, command, line);
  list_append(arena, &line->library_folders, options.library_folders);
  line->no_undefined |= options.no_undefined;
  if (!line->is_nvcc) {
    PUSH(arena, request->host_compiler, command.items[line->driver_end - 1]);
    list_append(arena, &request->host_compiler, line->target_flags);
  }
  return failure;
}

static int pass_through(struct context *context, const struct request *request, string_list command,
                        string_list files) {
  if (!request->depfile && !context->scratch) return command_exec(context, command);
  const int status = compiler_run(context, command);
  return status || !request->binary || depfile_emit(context, request, request->binary, files)
             ? status
             : EXIT_FAILED;
}

static int run_link(struct context *context, struct request *request, string_list command) {
  struct link_line *line = &request->line;
  if (line->is_nvcc && request->device.relocatable_code && line_has_sources(line) &&
      !sources_compile(context, line, nvcc_compile_command(context->arena, line), true))
    return EXIT_FAILED;
  if (line->is_nvcc && request->device.device_link) {
    if (!line->output) line->output = "a_dlink.o";
    return passes_run_to_files(context, request) ? EXIT_OK : EXIT_FAILED;
  }
  request->wrapping = true;
  request->binary = line->output ? line->output : "a.out";
  request->is_library = line->shared;
  const bool own_image = !line->shared || request->resolve || request->plugin || request->separate;
  request->product = own_image && !request->group ? PRODUCT_IMAGE : PRODUCT_PACKED;
  struct inputs *inputs = inputs_gather(context, request);
  if (context->errors) return EXIT_FAILED;
  if (inputs_need_linking(inputs, request)) return wrap_link(context, request, inputs);
  return pass_through(context, request, command, inputs->files);
}

int command_wrap(struct context *context, string_list arguments) {
  struct request request = {0};
  size_t first = 0;
  problem failure = read_options(context, arguments, &first, &request);
  string_list command = {arguments.items + first, arguments.count - first, 0};
  if (!failure) failure = options_take_files(context, &command, &request);
  if (failure) return usage_error(context, "%s", failure);
  if (!command.count) return usage_error(context, "wrap needs a command");
  /* What cannot be read is the compiler's to complain about. */
  const bool readable = !read_command(context->arena, command, &request);
  const int status = options_finish(context, &request);
  if (status) return status;
  if (!readable || request.line.not_a_link || !request.line.inputs.count)
    return command_exec(context, command);
  return run_link(context, &request, command);
}
