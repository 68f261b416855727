/* The options of compiler drivers and of linkers, and what each means for a link. */
#pragma once

#include "base/text.h"

enum host_meaning {
  HOST_NOTHING,
  HOST_NOT_A_LINK, /* compiles only, links partly, or prints something */
  HOST_DEPFILE,
  HOST_DYNAMIC,
  HOST_FORMAT,  /* of the inputs that follow */
  HOST_KEYWORD, /* -z */
  HOST_LIBRARY,
  HOST_LIBRARY_PATH,
  HOST_LINKER_LIST, /* linker words between commas */
  HOST_LINKER_WORD,
  HOST_NO_UNDEFINED,
  HOST_NO_WHOLE_ARCHIVE,
  HOST_OUTPUT,
  HOST_POP_STATE,
  HOST_PUSH_STATE,
  HOST_RPATH,
  HOST_RPATH_LINK,
  HOST_SCRIPT, /* -T */
  HOST_SHARED,
  HOST_SONAME,
  HOST_STATIC,
  HOST_SYSROOT,
  HOST_TARGET, /* chooses the machine to compile for */
  HOST_WHOLE_ARCHIVE,
};

/* Where an option takes its value. A flag has none of these. */
enum host_value {
  HOST_FLAG = 0,
  HOST_NEXT = 1 << 0,   /* in the next word, which is then no input */
  HOST_EQUALS = 1 << 1, /* after "=" */
  HOST_JOINED = 1 << 2, /* right behind the name */
};

struct host_option {
  const char *name; /* a linker's has no dashes, since it takes one or two */
  unsigned value;   /* host_value */
  enum host_meaning meaning;
};

/* The option that `word` gives, or NULL. `value` gets the value if the word holds it too, and
 * otherwise NULL. */
const struct host_option *driver_option_find(const char *word, const char **value);
const struct host_option *linker_option_find(const char *word, const char **value);
