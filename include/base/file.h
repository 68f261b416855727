/* Reading files, and writing them whole or not at all. */
#pragma once

#include "base/context.h"

/* Maps a regular file until the arena is freed. */
problem file_map(struct arena *arena, const char *path, struct bytes *contents);
/* For the files of /proc, which cannot be mapped. "" if it cannot be read. */
const char *file_first_page(struct arena *arena, const char *path);

/* A file that is complete under a temporary name beside its path. It is removed with the arena
 * unless committed. */
struct output {
  const char *path, *temporary;
};
problem output_prepare(struct arena *arena, const char *path, bytes_list pieces,
                       struct output **output);
problem output_commit(struct output *output);

/* These report their errors. In a dry run they write nothing, and file_prepare gives an output
 * that file_commit ignores. */
struct output *file_prepare(struct context *context, const char *path, bytes_list pieces);
bool file_commit(struct context *context, struct output *output);
bool file_write(struct context *context, const char *path, bytes_list pieces);
bytes_list one_piece(struct arena *arena, struct bytes bytes);

/* A name in a private folder, which is removed with the arena. NULL after an error. */
const char *scratch_path(struct context *context, const char *name);
/* Writes a file there, and returns its path; NULL after an error. */
const char *scratch_write(struct context *context, const char *name, bytes_list pieces);
