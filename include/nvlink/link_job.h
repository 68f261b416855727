/* A slice is the link for one architecture: one run of nvlink, then one of fatbinary. They run in
 * the scratch folder with fixed file names, since nvlink records its command in its output. */
#ifndef RDCLINK_NVLINK_LINK_JOB_H
#define RDCLINK_NVLINK_LINK_JOB_H

#include "link/select.h"
#include "nvlink/cache.h"

/* What the slices of an image have in common. */
struct recipe {
  const struct request *request;
  const struct selection *selection;
  const struct toolkit *toolkit;
  uint16_t machine;
  bool prune;          /* drop what host code does not refer to */
  const char *libnvvm; /* for LTO */
  struct cache *cache; /* NULL for none */
};

struct slice {
  struct arch arch;
  const char *name; /* "sm_90" */
  const char *key;  /* for the cache */
  const char *messages;
  const char *failure; /* "nvlink exited with status 1"; NULL if it worked */
  struct bytes entry;  /* of the image's fatbin */
};
typedef VECTOR(struct slice) slice_list;

string_list slice_nvlink_command(struct arena *arena, const struct recipe *recipe,
                                 const struct slice *slice);
string_list slice_fatbinary_command(struct arena *arena, const struct recipe *recipe,
                                    const struct slice *slice);
/* Whether nvlink is told to read or write files that the cache knows nothing of. */
bool recipe_names_files(const struct recipe *recipe);
/* Makes the files that all slices use. */
bool recipe_prepare(struct context *context, const struct recipe *recipe);
/* Writes nvlink's input. Member N.o of it is module N of the selection. */
bool slice_prepare(struct context *context, const struct recipe *recipe, const struct slice *slice);
/* The module that a file name in one of nvlink's messages stands for, or NULL. */
struct module *slice_module_named(const struct selection *selection, const char *name);
/* A generous guess at what nvlink needs, in bytes. */
int64_t slice_memory(const struct recipe *recipe, const struct slice *slice);
/* Takes the code from fatbinary's output, and removes the slice's files. */
problem slice_collect(struct context *context, struct slice *slice);

#endif
