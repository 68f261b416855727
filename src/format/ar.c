/* An archive is a magic line and then members, each a header of 60 characters and its contents. A
 * name that does not fit the header is "/offset" into the member "//", which comes first or after
 * the index. libarchive reads them all, but must be shown two kinds a little differently:
 *
 *   a long name with a path   It takes every slash in "//" for the end of a name, so the others
 *                             are masked, and put back in the name that it returns.
 *   a thin archive            Its members have headers and no contents, so their sizes become 0. */
#include "format/ar.h"

#include <ar.h>
#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>
#include <string.h>

static const char thin_magic[] = "!<thin>\n", truncated[] = "truncated archive";
enum { MASKED_SLASH = '\1', HEADER = sizeof(struct ar_hdr) };

bool ar_is(struct bytes bytes) {
  return bytes_start(bytes, ARMAG) || bytes_start(bytes, thin_magic);
}

static bool is_index(const char *name) {
  return text_equal(name, "/") || text_equal(name, "/SYM64/") || text_starts(name, "__.SYMDEF");
}

/* What libarchive is shown, one after the other. */
struct view {
  struct bytes pieces[4]; /* magic, index, long names, members */
  size_t shown;
};

static la_ssize_t show_piece(struct archive *archive, void *data, const void **piece) {
  (void)archive;
  struct view *view = data;
  while (view->shown < COUNT_OF(view->pieces) && !view->pieces[view->shown].size) view->shown++;
  if (view->shown == COUNT_OF(view->pieces)) return 0;
  *piece = view->pieces[view->shown].data;
  return (la_ssize_t)view->pieces[view->shown++].size;
}

/* Cuts off the first member, with its header, if its name starts in one of these ways. */
static struct bytes take_member(struct arena *arena, struct bytes *rest, const char *name,
                                const char *other_name) {
  struct ar_hdr header;
  struct bytes member = {rest->data, 0};
  if (!bytes_start(*rest, name) && !bytes_start(*rest, other_name)) return member;
  if (!bytes_read(*rest, 0, &header, HEADER)) return member;
  const uint64_t size = strtoul(text_copy(arena, header.ar_size, sizeof header.ar_size), NULL, 10);
  if (size <= rest->size && bytes_slice(*rest, 0, HEADER + size + size % 2, &member))
    *rest = (struct bytes){rest->data + member.size, rest->size - member.size};
  return member;
}

static struct view view_of(struct arena *arena, struct bytes bytes) {
  struct bytes rest = {bytes.data + SARMAG, bytes.size - SARMAG};
  const struct bytes index = take_member(arena, &rest, "/ ", "/SYM64/");
  const struct bytes names = take_member(arena, &rest, "//", "//");
  uint8_t *masked = arena_copy(arena, names.data, names.size);
  for (size_t at = HEADER; at + 1 < names.size; at++)
    if (masked[at] == '/' && masked[at + 1] != '\n') masked[at] = MASKED_SLASH;
  if (bytes_start(bytes, thin_magic)) {
    struct ar_hdr *headers = arena_copy(arena, rest.data, rest.size);
    for (size_t i = 0; i < rest.size / HEADER; i++)
      memcpy(headers[i].ar_size, "0         ", sizeof headers[i].ar_size);
    rest.data = (const uint8_t *)headers;
  }
  return (struct view){{bytes_of_text(ARMAG), index, {masked, names.size}, rest}, 0};
}

static bool only_padding_from(struct bytes bytes, uint64_t at) {
  for (; at < bytes.size; at++)
    if (bytes.data[at] && bytes.data[at] != '\n') return false;
  return true;
}

/* A thin archive names a member of another archive as "/offset:origin". */
static uint64_t origin_in(struct arena *arena, struct bytes bytes, uint64_t header) {
  const char *name = text_copy(arena, bytes.data + header, sizeof(((struct ar_hdr *)0)->ar_name));
  return *name == '/' && strchr(name, ':') ? strtoull(strchr(name, ':') + 1, NULL, 10) : 0;
}

static problem archive_problem(struct arena *arena, struct archive *archive) {
  const char *cause = archive_error_string(archive);
  return text_format(arena, "damaged archive (%s)", cause ? cause : "unknown cause");
}

/* What the caller asks for. */
struct listing {
  const char *wanted;
  uint64_t origin; /* of the first member to read, or 0 */
  size_t most;
};

/* `skipped` bytes of the members are not shown. */
static problem list_members(struct arena *arena, struct archive *archive, struct bytes bytes,
                            uint64_t skipped, struct listing listing, struct ar_file *file) {
  for (uint64_t at = SARMAG; file->members.count < listing.most && !only_padding_from(bytes, at);) {
    struct archive_entry *entry;
    const int status = archive_read_next_header(archive, &entry);
    /* libarchive takes a header that is cut short for the end. */
    if (status == ARCHIVE_EOF) return truncated;
    const char *shown = status == ARCHIVE_OK ? archive_entry_pathname(entry) : NULL;
    if (!shown) return archive_problem(arena, archive);
    char *name = text_copy(arena, shown, strlen(shown));
    for (char *mask = name; (mask = strchr(mask, MASKED_SLASH));) *mask = '/';
    const bool is_member = !is_index(name) && !text_equal(name, "//");
    struct ar_member member = {.name = name};
    at = (uint64_t)archive_filter_bytes(archive, 0) + (is_member ? skipped : 0);
    if (!bytes_slice(bytes, at, (uint64_t)archive_entry_size(entry), &member.contents))
      return truncated;
    if (file->thin && is_member) member.origin = origin_in(arena, bytes, at - HEADER);
    at += member.contents.size;
    if (is_member) PUSH(arena, file->members, member);
    if (!is_index(name) || file->members.count) continue;
    file->index = member.contents;
    if (listing.wanted && !bytes_contain(file->index, listing.wanted)) break;
  }
  return NULL;
}

static problem read_members(struct arena *arena, struct bytes bytes, struct listing listing,
                            struct ar_file *file) {
  *file = (struct ar_file){.thin = bytes_start(bytes, thin_magic)};
  if (!ar_is(bytes)) return "not an archive";
  struct view view = view_of(arena, bytes);
  struct bytes *members = &view.pieces[3];
  const uint64_t skipped = listing.origin ? listing.origin - (bytes.size - members->size) : 0;
  if (!bytes_slice(*members, skipped, members->size - skipped, members)) return truncated;
  struct archive *archive = archive_read_new();
  archive_read_support_format_ar(archive);
  problem failure = archive_read_open(archive, &view, NULL, show_piece, NULL) == ARCHIVE_OK
                        ? list_members(arena, archive, bytes, skipped, listing, file)
                        : archive_problem(arena, archive);
  archive_read_free(archive);
  return failure;
}

problem ar_read(struct arena *arena, struct bytes bytes, const char *wanted, struct ar_file *file) {
  return read_members(arena, bytes, (struct listing){wanted, 0, SIZE_MAX}, file);
}

/* GNU's index has a count and that many offsets before the names. Numbers name nothing. */
bool ar_lists_any(struct arena *arena, struct bytes bytes, const struct map *names) {
  struct ar_file file;
  read_members(arena, bytes, (struct listing){NULL, 0, 1}, &file);
  uint32_t count = 0;
  bytes_read(file.index, 0, &count, sizeof count);
  const uint64_t first = sizeof count * (1 + (uint64_t)be32toh(count));
  const char *name;
  for (uint64_t at = first < file.index.size ? first : 0; (name = bytes_string(file.index, at));
       at += strlen(name) + 1)
    if (map_get(names, name)) return true;
  return false;
}

struct bytes ar_member_at(struct arena *arena, struct bytes bytes, uint64_t origin) {
  struct ar_file file;
  read_members(arena, bytes, (struct listing){NULL, origin, 1}, &file);
  return file.members.count ? file.members.items->contents : bytes_of_text("");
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
  EACH (piece, source->pieces) size += piece->size;
  struct archive_entry *entry = archive_entry_new();
  archive_entry_copy_pathname(entry, source->name);
  archive_entry_set_mode(entry, AE_IFREG | 0644);
  archive_entry_set_size(entry, (la_int64_t)size);
  bool written = archive_write_header(writer, entry) == ARCHIVE_OK;
  archive_entry_free(entry);
  EACH (piece, source->pieces) {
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
  EACH (source, sources) written = written && write_member(writer, &sink, source);
  problem failure =
      written && archive_write_close(writer) == ARCHIVE_OK ? NULL : archive_problem(arena, writer);
  archive_write_free(writer);
  *result = sink.pieces;
  return failure;
}
