/* Changes a host link command, in the way that its driver understands. */
#pragma once

#include "base/context.h"
#include "host/link_line.h"

/* An input of the line, and the files that go with it. */
struct input_edit {
  struct word_range words;
  string_list files;
};

struct host_edits {
  const char *object;                /* goes first; NULL for none */
  ARRAY(struct input_edit) kept;     /* shared libraries that --as-needed must not drop */
  ARRAY(struct input_edit) replaced; /* by its files, which may be none */
  string_list linker_words;          /* go last */
  string_list libraries;             /* paths or -l names, behind all other inputs */
  const char *cudart;                /* a shared one to add; NULL for none */
  const char *run_path;              /* a folder to add; NULL for none */
};

/* Empty after an error. */
string_list host_link_edit(struct context *context, const struct link_line *line,
                           const struct host_edits *edits);
