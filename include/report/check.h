/* Works out from finished files what the loader and the registration code would do with them. */
#pragma once

#include "plan/graph.h"
#include "report/survey.h"

/* A program or library of the process. */
struct binary {
  const struct subject *subject;
  const struct library *library;
  library_list closure;            /* itself, and all that the loader brings with it */
  const struct binary *home;       /* whose image its modules register with; NULL for none */
  const struct fatbin *late_image; /* that its late link is made from, or NULL */
  bool is_linked_at_start;         /* by the driver */
  const char *stale_library;       /* that makes its image out of date */
  const char *complaint;           /* of a symbol that it lacked when it was opened */
  bool global; /* loaded with the first file, so that all others see its symbols */
};

/* A link that the driver would make. */
struct driver_link {
  const struct binary *member; /* the last to join it */
  module_list modules;
  bool is_successor; /* so no image can stand in for it */
};

/* The module as a successor links it, where `owner` is the binary that has it. */
const struct module *module_with_aliases(struct arena *arena, const struct module *module,
                                         const struct node *owner, alias_array aliases);

struct audit {
  struct context *context;
  const struct survey *survey;
  ARRAY(struct binary) binaries;
  ARRAY(struct driver_link) driver_links;
};

/* Reports each finding as an error. `gpus` may be empty. */
void check_process(struct context *context, const struct survey *survey, arch_list gpus);

/* audit.c */
struct audit audit_open(struct context *context, const struct survey *survey);
bool binary_loads(const struct binary *binary, const struct library *library);
/* Whether its late link can be made from an image on this GPU, or with NULL on any. */
bool binary_binds_image(const struct binary *binary, const struct arch *gpu);
/* The binary whose registration function a module of a library without a table calls, or NULL. */
const struct binary *audit_registrar(const struct audit *audit, const struct binary *binary,
                                     const struct module *module);

/* check_images.c: each image against the libraries that it holds code of */
void check_images(const struct audit *audit);
/* check_offload.c: objects of clang's that a link left without their code */
void check_offload(const struct audit *audit);
/* check_links.c: what the driver would link, tried with nvlink */
void check_links(const struct audit *audit, arch_list gpus);
/* check_registration.c: device links by nvcc, which load only once all their modules have come */
/* Whether any module registers with the device link that nvcc gave this binary. */
bool nvcc_link_is_used(const struct audit *audit, const struct binary *link);
void check_registration(const struct audit *audit);
/* check_sharing.c: what must exist once in a process */
void check_sharing(const struct audit *audit);
