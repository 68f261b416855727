/* What the output of a link is. The command decides it once, and the passes ask its traits. */
#ifndef RDCLINK_INPUTS_ROLE_H
#define RDCLINK_INPUTS_ROLE_H

#include <stdbool.h>

struct role {
  bool is_library;
  bool needs_image;   /* otherwise it is packed, and joins the image of another binary */
  bool has_companion; /* something will link against it */
  bool is_plugin;     /* its kernels and variables are its own business */

  bool is_separate; /* it stays out of the images of its users */
  bool is_member;   /* of a group */
  bool is_group;    /* it holds nothing but the image of its members */
};

/* --resolve, --plugin, --separate and --group. */
struct role_options {
  bool resolve, plugin, separate, member;
};

const struct role *role_of_program(struct role_options options);
const struct role *role_of_library(struct role_options options);
const struct role *role_of_group(void);

#endif
