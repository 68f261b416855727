/* Small programs that stand for the user's compilers, and run rdclink. Build folders record their
 * paths, so they last, and each choice of compilers has a folder of its own. */
#pragma once

#include "base/context.h"

/* A shim starts rdclink with this word, its own path and its arguments. */
#define SHIM_WORD "--shim"
/* The build tools that get a shim too: see cli/build_tools.h. */
#define SHIMMED_TOOLS "meson scons"

struct shim {
  const char *folder; /* "bin" for the one on PATH, or another beside it */
  const char *name;
  string_list command; /* the launchers, the compiler and its flags */
};
typedef ARRAY(struct shim) shim_list;

/* One for each name of a compiler on PATH, for the builds that spell it out. */
shim_list shims_of_path(struct arena *arena);
/* The folder under which all shims are kept; NULL after an error. */
const char *shims_home(struct context *context);
/* Returns the folder that holds their folders; NULL after an error. */
const char *shims_write(struct context *context, const char *home, shim_list shims);
/* The command that the program at `path` stands for; empty if that is no shim. */
string_list shim_command(struct arena *arena, const char *path);
/* A compiler's shim calls this. It sets the variables of the options that run had, and tells
 * whoever watches. */
void shim_enter(struct arena *arena, const char *path);
/* Whether a shim has run between these two calls. `folder` is the one on PATH. */
bool shims_watch(struct context *context, const char *folder);
bool shims_have_run(struct arena *arena, const char *folder);
