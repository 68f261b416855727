/* An archive is a magic line and then members, each a header of 60 characters and its contents,
 * padded to an even size. A name that does not fit the header is "/offset" into the member "//"
 * (GNU), or "#1/length" and then stands before the contents (BSD). A thin archive has contents only
 * for its index and "//". libarchive reads neither that nor a slash inside a long name, so those
 * archives have a reader here. */
#include "format/ar.h"

#include <ar.h>
#include <archive.h>
#include <archive_entry.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char thin_magic[] = "!<thin>\n", truncated[] = "truncated archive",
                  nameless[] = "damaged archive (a member has no name)";

bool ar_is(struct bytes bytes) {
  return bytes_start(bytes, ARMAG) || bytes_start(bytes, thin_magic);
}

static bool is_index(const char *name) {
  return text_equal(name, "/") || text_equal(name, "/SYM64/") || text_starts(name, "__.SYMDEF");
}

struct reader {
  struct arena *arena;
  struct bytes bytes, names;
  uint64_t at;
};

static bool only_padding_left(const struct reader *reader) {
  for (uint64_t at = reader->at; at < reader->bytes.size; at++)
    if (reader->bytes.data[at] && reader->bytes.data[at] != '\n') return false;
  return true;
}

/* `field` is "/offset", or in a thin archive also "/offset:origin". */
static problem take_long_name(const struct reader *reader, const char *field,
                              struct ar_member *member) {
  char *rest;
  const uint64_t offset = strtoull(field + 1, &rest, 10);
  if (offset >= reader->names.size) return nameless;
  if (*rest == ':') member->origin = strtoull(rest + 1, NULL, 10);
  const uint8_t *start = reader->names.data + offset;
  size_t length = 0;
  while (offset + length < reader->names.size && start[length] && start[length] != '\n') length++;
  member->name = text_copy(reader->arena, start, length - (length && start[length - 1] == '/'));
  return NULL;
}

static problem take_name(const struct reader *reader, char *field, struct ar_member *member) {
  member->name = field;
  if (*field == '/' && isdigit((uint8_t)field[1])) return take_long_name(reader, field, member);
  if (text_starts(field, "#1/") && isdigit((uint8_t)field[3])) {
    const struct bytes both = member->contents;
    const uint64_t length = strtoull(field + 3, NULL, 10);
    if (length > both.size) return nameless;
    member->name = text_copy(reader->arena, both.data, length);
    member->contents = (struct bytes){both.data + length, both.size - length};
  } else if (text_ends(field, "/") && !is_index(field) && !text_equal(field, "//")) {
    field[strlen(field) - 1] = '\0';
  }
  return NULL;
}

static problem read_member(struct reader *reader, struct ar_member *member) {
  struct ar_hdr header;
  *member = (struct ar_member){.contents = bytes_of_text("")};
  if (!bytes_read(reader->bytes, reader->at, &header, sizeof header)) return truncated;
  if (memcmp(header.ar_fmag, ARFMAG, sizeof header.ar_fmag) != 0)
    return "damaged archive (bad member header)";
  reader->at += sizeof header;
  size_t length = sizeof header.ar_name;
  while (length && header.ar_name[length - 1] == ' ') length--;
  char *field = text_copy(reader->arena, header.ar_name, length);
  if (!bytes_start(reader->bytes, thin_magic) || is_index(field) || text_equal(field, "//")) {
    const uint64_t size =
        strtoull(text_copy(reader->arena, header.ar_size, sizeof header.ar_size), NULL, 10);
    if (!bytes_slice(reader->bytes, reader->at, size, &member->contents)) return truncated;
    reader->at += size + size % 2;
  }
  return take_name(reader, field, member);
}

static bool lists_any(struct arena *arena, struct bytes index, const char *wanted) {
  const string_list parts = text_split(arena, wanted, ' ');
  FOR_EACH (part, parts)
    if (bytes_contain(index, *part)) return true;
  return false;
}

static problem archive_problem(struct arena *arena, struct archive *archive) {
  const char *cause = archive_error_string(archive);
  return text_format(arena, "damaged archive (%s)", cause ? cause : "unknown cause");
}

/* What the caller asks for, and has got so far. */
struct listing {
  const char *wanted;
  size_t most;
  struct ar_file *file;
};

/* Returns whether to read on. */
static bool list_member(struct arena *arena, struct listing listing, struct ar_member member) {
  struct ar_file *file = listing.file;
  if (is_index(member.name)) {
    if (file->members.count) return true;
    file->index = member.contents;
    return !listing.wanted || lists_any(arena, file->index, listing.wanted);
  }
  if (!text_equal(member.name, "//")) PUSH(arena, file->members, member);
  return file->members.count < listing.most;
}

static problem read_by_headers(struct reader reader, struct listing listing) {
  while (!only_padding_left(&reader)) {
    struct ar_member member;
    problem failure = read_member(&reader, &member);
    if (failure) return failure;
    if (text_equal(member.name, "//")) reader.names = member.contents;
    if (!list_member(reader.arena, listing, member)) break;
  }
  return NULL;
}

static problem read_by_libarchive(struct reader reader, struct archive *archive,
                                  struct listing listing) {
  if (archive_read_support_format_ar(archive) != ARCHIVE_OK ||
      archive_read_open_memory(archive, reader.bytes.data, reader.bytes.size) != ARCHIVE_OK)
    return archive_problem(reader.arena, archive);
  while (!only_padding_left(&reader)) {
    struct archive_entry *entry;
    const int status = archive_read_next_header(archive, &entry);
    /* libarchive takes a header that is cut short for the end. */
    if (status == ARCHIVE_EOF) return truncated;
    const char *name = status == ARCHIVE_OK ? archive_entry_pathname(entry) : NULL;
    if (!name) return archive_problem(reader.arena, archive);
    struct ar_member member = {.name = text_copy(reader.arena, name, strlen(name))};
    reader.at = (uint64_t)archive_filter_bytes(archive, 0);
    if (!bytes_slice(reader.bytes, reader.at, (uint64_t)archive_entry_size(entry),
                     &member.contents))
      return truncated;
    reader.at += member.contents.size;
    if (!list_member(reader.arena, listing, member)) break;
  }
  return NULL;
}

static problem read_members(struct arena *arena, struct bytes bytes, struct listing listing) {
  const struct reader reader = {arena, bytes, {0}, SARMAG};
  *listing.file = (struct ar_file){.thin = bytes_start(bytes, thin_magic)};
  if (listing.file->thin) return read_by_headers(reader, listing);
  struct archive *archive = archive_read_new();
  problem failure = read_by_libarchive(reader, archive, listing);
  archive_read_free(archive);
  /* The long names come before the first member. */
  return failure && !listing.file->members.count ? read_by_headers(reader, listing) : failure;
}

problem ar_read(struct arena *arena, struct bytes bytes, const char *wanted, struct ar_file *file) {
  return read_members(arena, bytes, (struct listing){wanted, SIZE_MAX, file});
}

struct bytes ar_first_member(struct arena *arena, struct bytes bytes) {
  struct ar_file file;
  read_members(arena, bytes, (struct listing){NULL, 1, &file});
  return file.members.count ? file.members.items->contents : bytes_of_text("");
}

struct bytes ar_member_at(struct arena *arena, struct bytes bytes, uint64_t offset) {
  struct reader reader = {arena, bytes, {0}, offset};
  struct ar_member member;
  /* A long name cannot be looked up from here, and is not needed. */
  read_member(&reader, &member);
  return member.contents;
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
