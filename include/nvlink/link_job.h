/* A job links a list of modules for one architecture: one run of nvlink, then one of fatbinary.
 * Device LTO in parts has two more kinds, for the halves of nvlink's own LTO.
 * Each has a scratch folder of its own. The names in it are fixed, since nvlink records its command
 * in its output. */
#pragma once

#include "format/module.h"
#include "host/nvcc_line.h"
#include "nvlink/cache.h"
#include "toolkit/toolkit.h"

/* What device LTO does with the static variables of functions that can change. */
enum statics {
  STATICS_MAY_FOLD,
  STATICS_KEEP_IF_FREE, /* unless a kernel would need more registers than in nvlink's own link */
  STATICS_KEEP,
};

/* In nvlink's own LTO, a function pointer works only inside that image, and the image does not show
 * that it has any. In parts they are as without LTO. This says when that is worth more registers.
 */
enum pointers {
  POINTERS_STAY_INSIDE,
  POINTERS_CROSS_IF_ONE_SIDED, /* the code only takes addresses, or only calls through them */
  POINTERS_CROSS,
};

/* What jobs can have in common. */
struct nvlink_settings {
  const struct toolkit *toolkit;
  const struct device_options *options;
  uint16_t machine;
  bool lto, debug;
  bool is_tentative; /* LTO IR may need a library that was left out, so look before working */
  bool prune;        /* drop what host code does not refer to */
  bool stays_plain;  /* not compressed, however large */
  enum statics statics;
  enum pointers pointers;
  const struct module *devrt; /* NULL for none */
  const char *devrt_path;
  const char *parts_key; /* with a cache: the lines that tell a link in parts from a whole one */
  const char *libnvvm;   /* for LTO */
  struct cache *cache;   /* NULL for none */
  const char *tools_key; /* with a cache: see cache_key_of_tools */
  bool explain_cache;
};

enum job_kind {
  JOB_LINK,     /* modules to a fatbin entry */
  JOB_OPTIMIZE, /* modules of LTO IR to PTX */
  JOB_ASSEMBLE, /* PTX to a relocatable cubin */
};

struct nvlink_job {
  enum job_kind kind;
  const struct nvlink_settings *settings;
  module_list modules;
  struct arch arch;
  const char *name;   /* "sm_90" */
  const char *label;  /* for the user; `name` unless it is a part */
  string_list flags;  /* for a part's tool, besides the user's */
  struct bytes input; /* of a part: nvlink's file of options, or the PTX */
  int64_t work;       /* of a part: the bytes of PTX that it reaches */
  /* The scheduler fills in the rest. */
  const char *folder; /* inside the scratch folder */
  const char *key;    /* for the cache */
  const char *messages;
  const char *failure;  /* "nvlink exited with status 1"; NULL if it worked */
  bool needs_libraries; /* see is_tentative */
  bool hides_pointers;  /* it has some, and is nvlink's own LTO: see enum pointers */
  bool is_in_parts;
  bool has_kept_statics; /* or its kernels are known to use none */
  struct bytes entry;    /* of the image's fatbin; or the PTX or the cubin of a part */
  double seconds;        /* that its tools ran */
};
typedef ARRAY(struct nvlink_job) nvlink_job_list;

/* Leaves out the modules that have no code for the architecture. */
struct nvlink_job nvlink_job_create(struct arena *arena, const struct nvlink_settings *settings,
                                    module_list modules, struct arch arch);
/* The code that one of its modules offers to nvlink, and the likeliest. */
entry_list nvlink_job_offer(struct arena *arena, const struct nvlink_job *job,
                            const struct module *module);
const struct fatbin_entry *nvlink_job_code(const struct nvlink_job *job,
                                           const struct module *module);
/* Of its first tool. */
string_list nvlink_job_link_command(struct arena *arena, const struct nvlink_job *job);
string_list nvlink_job_fatbinary_command(struct arena *arena, const struct nvlink_job *job);
/* Makes its folder, with nvlink's input. Member N.o of that is module N. */
bool nvlink_job_prepare(struct context *context, const struct nvlink_job *job);
/* The module that a file name in one of nvlink's messages stands for, or NULL. */
const struct module *nvlink_job_module_named(const struct nvlink_job *job, const char *name);
/* The symbols that nvlink missed. */
string_list nvlink_job_undefined(struct arena *arena, const struct nvlink_job *job);
/* A generous guess at what nvlink needs, in bytes. */
int64_t nvlink_job_memory(const struct nvlink_job *job);
/* Takes the code from the last tool's output, and removes the job's files. */
problem nvlink_job_collect(struct context *context, struct nvlink_job *job);
/* For a link, before fatbinary wraps what nvlink has written. */
problem nvlink_job_check_cubin(struct context *context, const struct nvlink_job *job);
/* For a job that seems to have worked: whether its output must stay out of the cache. */
bool nvlink_job_may_be_cut_off(const struct nvlink_job *job);
