/* Input beyond these is refused. docs/limits.md lists them. */
#pragma once

enum {
  LIMIT_PLAIN_SIZE = 1 << 30,    /* one compressed piece of device code, decompressed */
  LIMIT_MODULES = 100000,        /* in one file, and in one link */
  LIMIT_FATBIN_ENTRIES = 1024,   /* in one fatbin */
  LIMIT_NESTING = 32,            /* response files, linker scripts and thin archives */
  LIMIT_WORDS = 4000000,         /* of a command with its response files */
  LIMIT_IMAGE_SIZE = 2000 << 20, /* host code must reach across it with 32-bit offsets */
};
