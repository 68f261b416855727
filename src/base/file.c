#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/path.h"

static void unmap(void *resource) {
  const struct iovec *mapping = resource;
  munmap(mapping->iov_base, mapping->iov_len);
}

static problem map_descriptor(struct arena *arena, int descriptor, struct bytes *contents) {
  struct stat status;
  if (fstat(descriptor, &status) != 0) return strerror(errno);
  if (!S_ISREG(status.st_mode)) return "not a regular file";
  *contents = bytes_of_text("");
  if (!status.st_size) return NULL;
  const size_t size = (size_t)status.st_size;
  void *data = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (data == MAP_FAILED) return strerror(errno);
  arena_defer(arena, unmap, arena_copy(arena, &(struct iovec){data, size}, sizeof(struct iovec)));
  *contents = (struct bytes){data, size};
  return NULL;
}

problem file_map(struct arena *arena, const char *path, struct bytes *contents) {
  *contents = bytes_of_text("");
  /* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return strerror(errno);
  problem failure = map_descriptor(arena, descriptor, contents);
  close(descriptor);
  return failure;
}

const char *file_first_page(struct arena *arena, const char *path) {
  char page[4096];
  const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return "";
  const ssize_t size = read(descriptor, page, sizeof page);
  close(descriptor);
  return size > 0 ? text_copy(arena, page, (size_t)size) : "";
}

static problem write_and_close(int descriptor, bytes_list pieces) {
  FILE *file = fdopen(descriptor, "w");
  if (!file) return strerror(errno);
  int failure = 0;
  EACH (piece, pieces)
    if (!failure && piece->size && fwrite(piece->data, piece->size, 1, file) != 1) failure = errno;
  if (fclose(file) != 0 && !failure) failure = errno;
  return failure ? strerror(failure) : NULL;
}

static void discard(void *resource) {
  const struct output *output = resource;
  if (output->temporary) unlink(output->temporary);
}

problem output_prepare(struct arena *arena, const char *path, bytes_list pieces,
                       struct output **output) {
  *output = NEW(arena, struct output);
  (*output)->path = path;
  /* Renaming over /dev/null or a pipe would replace it. */
  struct stat status;
  if (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) {
    const int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    return descriptor < 0 ? strerror(errno) : write_and_close(descriptor, pieces);
  }
  char *temporary = text_format(arena, "%s/.rdclink-XXXXXX", path_folder(arena, path));
  const int descriptor = mkostemp(temporary, O_CLOEXEC);
  if (descriptor < 0) return strerror(errno);
  (*output)->temporary = temporary;
  arena_defer(arena, discard, *output);
  return write_and_close(descriptor, pieces);
}

problem output_commit(struct output *output) {
  if (!output->temporary) return NULL;
  const mode_t mask = umask(0);
  umask(mask);
  if (chmod(output->temporary, 0666 & ~mask) != 0 || rename(output->temporary, output->path) != 0)
    return strerror(errno);
  output->temporary = NULL;
  return NULL;
}

static bool report(struct context *context, const char *path, problem failure) {
  return !failure || diag_error(context, "cannot write %s: %s", path, failure);
}

struct output *file_prepare(struct context *context, const char *path, bytes_list pieces) {
  if (context->dry_run) return NEW(context->arena, struct output);
  struct output *output;
  return report(context, path, output_prepare(context->arena, path, pieces, &output)) ? output
                                                                                      : NULL;
}

bool file_commit(struct context *context, struct output *output) {
  return output && !interrupt_signal() && report(context, output->path, output_commit(output));
}

bool file_write(struct context *context, const char *path, bytes_list pieces) {
  return file_commit(context, file_prepare(context, path, pieces));
}

bytes_list one_piece(struct arena *arena, struct bytes bytes) {
  bytes_list pieces = {0};
  PUSH(arena, pieces, bytes);
  return pieces;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status, (void)kind, (void)walk;
  remove(path);
  return 0;
}

static void remove_folder(void *folder) { nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS); }

const char *scratch_path(struct context *context, const char *name) {
  if (!context->scratch) {
    const char *parent = setting("TMPDIR") ? setting("TMPDIR") : P_tmpdir;
    char *folder = text_format(context->arena, "%s/rdclink-XXXXXX", parent);
    if (!mkdtemp(folder)) {
      diag_error(context, "cannot make a temporary folder in %s: %s", parent, strerror(errno));
      diag_hint(context, "set TMPDIR to a folder that you can write to");
      return NULL;
    }
    arena_defer(context->arena, remove_folder, folder);
    context->scratch = path_absolute(context->arena, folder);
  }
  return path_join(context->arena, context->scratch, name);
}

const char *scratch_write(struct context *context, const char *name, bytes_list pieces) {
  const char *path = scratch_path(context, name);
  if (!path) return NULL;
  const int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
  problem failure = descriptor < 0 ? strerror(errno) : write_and_close(descriptor, pieces);
  if (!failure) return path;
  diag_error(context, "cannot write a temporary file in %s: %s",
             path_folder(context->arena, context->scratch), failure);
  return NULL;
}
