/* The options that link, pack, wrap and group share. */
#pragma once

#include "base/context.h"
#include "inputs/request.h"

struct options {
  struct request request;
  bool names_library; /* --library is the library being made, as for pack, and not nvcc's -l */
};

/* Prints the message with a pointer to --help. Returns EXIT_USAGE. */
int usage_error(struct context *context, const char *format, ...) PRINTF_LIKE(2, 3);
/* Takes the option `name` at words[*index], as "name value" or "name=value", and moves past it.
 * A missing value gives "". */
bool option_value(string_list words, size_t *index, const char *name, const char **value);
/* Reads one of rdclink's options, or else one of nvcc's or an input, into `options`. */
problem option_read(struct context *context, string_list words, size_t *index,
                    struct options *options);
/* Reads the file of each --rdclink-options=FILE, and removes that word. Build systems that have one
 * launcher for all targets put it on each link line. */
problem options_take_files(struct context *context, string_list *command, struct options *options);
/* Reads all the arguments of a command, with their response files. Returns an exit status. */
int options_read_all(struct context *context, string_list arguments, struct options *options);
/* Checks what was read, and passes it on to the context. Returns an exit status. */
int options_finish(struct context *context, struct options *options);
/* Compiles the inputs that need it, keeping only their device code. */
bool options_compile_sources(struct context *context, struct request *request);
/* Adds `device_inputs` to the line's inputs, as fatbins. */
bool options_add_device_inputs(struct context *context, struct request *request);
