#include "format/ar.h"

#include <ar.h>
#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>
#include <string.h>

static const char thin_magic[] = "!<thin>\n", truncated[] = "truncated archive";

bool ar_is(struct bytes bytes) {
  return bytes_start(bytes, ARMAG) || bytes_start(bytes, thin_magic);
}

static bool is_index(const char *name) {
  return text_equal(name, "/") || text_equal(name, "/SYM64/") || text_starts(name, "__.SYMDEF");
}

static problem archive_problem(struct arena *arena, struct archive *archive) {
  const char *cause = archive_error_string(archive);
  return text_format(arena, "damaged archive (%s)", cause ? cause : "unknown cause");
}

static problem read_members(struct arena *arena, struct archive *reader, struct bytes bytes,
                            const char *wanted, struct ar_file *file) {
  if (archive_read_support_format_ar(reader) != ARCHIVE_OK ||
      archive_read_open_memory(reader, bytes.data, bytes.size) != ARCHIVE_OK)
    return archive_problem(arena, reader);
  uint64_t end = SARMAG;
  for (struct archive_entry *entry;;) {
    const int status = archive_read_next_header(reader, &entry);
    /* libarchive takes a header that is cut short for the end. */
    if (status == ARCHIVE_EOF) return bytes.size - end > 1 ? truncated : NULL;
    const char *name = status == ARCHIVE_OK ? archive_entry_pathname(entry) : NULL;
    if (!name) return archive_problem(arena, reader);
    struct ar_member member = {text_copy(arena, name, strlen(name)), {0}};
    end = (uint64_t)archive_filter_bytes(reader, 0);
    if (!bytes_slice(bytes, end, (uint64_t)archive_entry_size(entry), &member.contents))
      return truncated;
    end += member.contents.size;
    if (is_index(name)) {
      file->index = member.contents;
      if (wanted && !file->members.count && !bytes_contain(file->index, wanted)) return NULL;
    } else if (!text_equal(name, "//")) {
      PUSH(arena, file->members, member);
    }
  }
}

/* A long name is "/offset" into the "//" member, where it ends with "/\n". */
static const char *thin_member_name(struct arena *arena, const char *field, struct bytes names) {
  if (*field != '/') return text_copy(arena, field, strcspn(field, "/"));
  const uint64_t offset = strtoull(field + 1, NULL, 10);
  if (offset >= names.size) return NULL;
  const uint8_t *start = names.data + offset, *end = memmem(start, names.size - offset, "/\n", 2);
  return end ? text_copy(arena, start, (size_t)(end - start)) : NULL;
}

/* Only the index and the names have contents here; the other headers follow one another. */
static problem read_thin(struct arena *arena, struct bytes bytes, struct ar_file *file) {
  struct bytes names = {0};
  for (uint64_t at = SARMAG; at < bytes.size;) {
    struct ar_hdr header;
    if (!bytes_read(bytes, at, &header, sizeof header)) return truncated;
    if (memcmp(header.ar_fmag, ARFMAG, sizeof header.ar_fmag) != 0)
      return "damaged archive (bad member header)";
    at += sizeof header;
    char *field = text_copy(arena, header.ar_name, sizeof header.ar_name);
    if (*field == '/') field[strcspn(field, " ")] = '\0';
    if (is_index(field) || text_equal(field, "//")) {
      const uint64_t size =
          strtoull(text_copy(arena, header.ar_size, sizeof header.ar_size), NULL, 10);
      if (!bytes_slice(bytes, at, size, is_index(field) ? &file->index : &names)) return truncated;
      at += size + size % 2;
      continue;
    }
    const char *name = thin_member_name(arena, field, names);
    if (!name) return "damaged archive (a member has no name)";
    PUSH(arena, file->members, (struct ar_member){name, {0}});
  }
  return NULL;
}

problem ar_read(struct arena *arena, struct bytes bytes, const char *wanted, struct ar_file *file) {
  *file = (struct ar_file){.thin = bytes_start(bytes, thin_magic)};
  if (file->thin) return read_thin(arena, bytes, file);
  struct archive *reader = archive_read_new();
  problem failure = read_members(arena, reader, bytes, wanted, file);
  archive_read_free(reader);
  return failure;
}

struct sink {
  struct arena *arena;
  bytes_list pieces;
  const void *lasting; /* the piece being written, which outlives the call */
};

static la_ssize_t keep_piece(struct archive *writer, void *data, const void *piece, size_t size) {
  (void)writer;
  struct sink *sink = data;
  PUSH(sink->arena, sink->pieces,
       (struct bytes){piece == sink->lasting ? piece : arena_copy(sink->arena, piece, size), size});
  return (la_ssize_t)size;
}

static bool write_member(struct archive *writer, struct sink *sink,
                         const struct ar_source *source) {
  size_t size = 0;
  FOR_EACH (piece, source->pieces) size += piece->size;
  struct archive_entry *entry = archive_entry_new();
  archive_entry_copy_pathname(entry, source->name);
  archive_entry_set_mode(entry, AE_IFREG | 0644);
  archive_entry_set_size(entry, (la_int64_t)size);
  bool written = archive_write_header(writer, entry) == ARCHIVE_OK;
  archive_entry_free(entry);
  FOR_EACH (piece, source->pieces) {
    sink->lasting = piece->data;
    written =
        written && archive_write_data(writer, piece->data, piece->size) == (la_ssize_t)piece->size;
  }
  return written;
}

problem ar_write(struct arena *arena, ar_source_list sources, bytes_list *result) {
  struct sink sink = {.arena = arena};
  struct archive *writer = archive_write_new();
  bool written = archive_write_set_format_ar_svr4(writer) == ARCHIVE_OK &&
                 archive_write_set_bytes_per_block(writer, 0) == ARCHIVE_OK &&
                 archive_write_open(writer, &sink, NULL, keep_piece, NULL) == ARCHIVE_OK;
  FOR_EACH (source, sources) written = written && write_member(writer, &sink, source);
  problem failure =
      written && archive_write_close(writer) == ARCHIVE_OK ? NULL : archive_problem(arena, writer);
  archive_write_free(writer);
  *result = sink.pieces;
  return failure;
}
