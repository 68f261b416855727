/* Reads wrap's options and the host command, and decides whether that is a link. */
#include "base/job.h"
#include "cli/commands.h"
#include "cli/options.h"
#include "host/nvcc_wrapper.h"
#include "inputs/sources.h"
#include "link/pipeline.h"

static problem read_options(struct context *context, string_list words, size_t *index,
                            struct options *options) {
  problem failure = NULL;
  while (!failure && *index < words.count && words.items[*index][0] == '-') {
    if (text_equal(words.items[*index], COMMAND_MARK)) break;
    if (text_equal(words.items[*index], "--")) {
      ++*index;
      break;
    }
    failure = option_read(context, words, index, options);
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
  return failure;
}

static problem read_command(struct context *context, string_list launcher, string_list command,
                            struct request *request) {
  struct arena *arena = context->arena;
  const struct link_line options = request->line;
  struct link_line *line = &request->line;
  const char *named = nvcc_of_command(arena, command);
  problem failure = named ? NULL : link_line_read(arena, command, line);
  const char *hidden = named || line->not_a_link ? NULL : nvcc_behind(context, launcher, command);
  if (named || hidden) failure = read_nvcc_command(arena, command, request);
  /* A wrapper has compiled with its own nvcc, whichever CMake has found. */
  if (hidden || !request->nvcc) request->nvcc = named ? named : hidden;
  line->launcher = launcher;
  line->is_wrapper = hidden;
  list_append(arena, &line->library_folders, options.library_folders);
  line->no_undefined |= options.no_undefined;
  if (!line->is_nvcc) {
    PUSH(arena, request->host_compiler, command.items[line->driver_end - 1]);
    list_append(arena, &request->host_compiler, line->target_flags);
  }
  return failure;
}

static string_list compile_command(struct arena *arena, const struct request *request) {
  string_list command = {0};
  if (request->tries_lto) LIST_ADD(arena, command, "/proc/self/exe", "compile", "--lto");
  list_append(arena, &command, request->line.launcher);
  if (request->tries_lto) PUSH(arena, command, COMMAND_MARK);
  list_append(arena, &command, nvcc_compile_command(arena, &request->line));
  return command;
}

static int run_link(struct context *context, struct options *options) {
  struct request *request = &options->request;
  struct link_line *line = &request->line;
  const bool makes_rdc = request->device.relocatable_code || request->device.lto;
  if (line->is_nvcc && makes_rdc && line_has_sources(line) &&
      !sources_compile(context, line, compile_command(context->arena, request), true))
    return EXIT_FAILED;
  if (!sources_compile_with_clang(context, line)) return EXIT_FAILED;
  const bool is_device_link = line->is_nvcc && request->device.device_link;
  if (!(is_device_link ? options_compile_sources : options_add_device_inputs)(context, request))
    return EXIT_FAILED;
  if (is_device_link) {
    if (!line->output) line->output = nvcc_device_link_output(&request->device);
    request->role = (struct role){.is_separate = request->role.is_separate};
  } else {
    request->delivery = DELIVER_WRAPPED;
    request->binary = line->output ? line->output : "a.out";
    request->role.is_library = line->shared;
    request->role.is_plugin &= line->shared;
  }
  return link_run(context, request);
}

int command_wrap(struct context *context, string_list arguments) {
  return command_wrap_step(context, arguments, false);
}

int command_wrap_step(struct context *context, string_list arguments, bool host_link_follows) {
  struct options options = {.request.host_link_follows = host_link_follows};
  struct request *request = &options.request;
  size_t first = 0;
  problem failure = read_options(context, arguments, &first, &options);
  string_list command = {arguments.items + first, arguments.count - first, 0};
  if (!failure) failure = options_take_files(context, &command, &options);
  if (failure) return usage_error(context, "%s", failure);
  const string_list launcher = launcher_take(&command);
  if (!command.count) return usage_error(context, "wrap needs a command");
  request->command = list_copy(context->arena, launcher);
  list_append(context->arena, &request->command, command);
  problem unread = read_command(context, launcher, command, request);
  const int status = options_finish(context, &options);
  if (status) return status;
  /* The compiler may well read what rdclink cannot, so this is no error. */
  if (unread && !request->line.not_a_link)
    diag_warning(context, "cannot read the command, so it runs with no device link added: %s",
                 unread);
  if (unread || request->line.not_a_link || !request->line.inputs.count)
    return command_exec(context, request->command);
  return run_link(context, &options);
}
