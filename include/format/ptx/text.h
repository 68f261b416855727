/* PTX as a row of statements, each a row of words. */
#pragma once

#include "base/text.h"

/* A word is a name, a number, a directive such as ".global", an operation such as "ld.global.u32",
 * or one mark of punctuation. Comments and strings are left out. */
struct ptx_statement {
  string_list words;
  struct bytes text; /* from its first word to its end */
  size_t depth;      /* 0 outside a function's body */
  bool opens_body;
};

/* Starts zeroed but for `text`. */
struct ptx_scanner {
  struct bytes text;
  size_t at, depth;
  size_t body_end; /* just past the brace that closed the last function */
  struct buffer spellings;
  struct ptx_statement statement;
};

/* NULL at the end. The statement lasts until the next call. */
const struct ptx_statement *ptx_next(struct arena *arena, struct ptx_scanner *scanner);
/* Takes the next statement only if it is an instruction that names nothing but registers with a
 * `%`, as most are. Gives its text. That is several times as fast as making words of it. */
struct bytes ptx_skip_nameless(struct ptx_scanner *scanner);
bool ptx_is_name(const char *word);
