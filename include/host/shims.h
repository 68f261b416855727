/* Links to rdclink that stand for the user's compilers. Build folders record their paths, so they
 * last, and each choice of compilers has a folder of its own. */
#pragma once

#include "base/context.h"

struct shim {
  const char *name;
  string_list command; /* the launchers, the compiler and its flags */
};
typedef ARRAY(struct shim) shim_list;

/* One for each name of a compiler on PATH, for the builds that spell it out. */
shim_list shims_of_path(struct arena *arena);
/* Returns the folder that holds them; NULL after an error. */
const char *shims_write(struct context *context, shim_list shims);
/* The command that the program at `path` stands for; empty if that is no shim. */
string_list shim_command(struct arena *arena, const char *path);
/* Sets the variables of the options that run had when it wrote this shim. */
void shim_recall_options(struct arena *arena, const char *path);
