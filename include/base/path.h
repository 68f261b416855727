/* File names, and questions to the file system. */
#pragma once

#include "base/text.h"

const char *path_name(const char *path);
const char *path_folder(struct arena *arena, const char *path);
/* An absolute `name` stands alone. */
const char *path_join(struct arena *arena, const char *folder, const char *name);
/* With links resolved; NULL if it does not exist. */
const char *path_real(struct arena *arena, const char *path);
const char *path_absolute(struct arena *arena, const char *path);
/* The way from one absolute folder to an absolute path. */
const char *path_relative(struct arena *arena, const char *folder, const char *path);
bool path_is_file(const char *path);
bool path_is_program(const char *path);
/* Equal for two names of one file; NULL if it does not exist. */
const char *path_identity(struct arena *arena, const char *path);
bool path_is_same(const char *one, const char *other);
/* The first of `folders` that holds a file `name`, joined with it; or NULL. */
const char *path_search(struct arena *arena, string_list folders, const char *name);
/* As execvp would find it; or NULL. */
const char *path_find_program(struct arena *arena, const char *name);
/* Makes a folder and its parents. */
bool path_make_folder(struct arena *arena, const char *folder);
