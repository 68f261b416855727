/* What the output of a link is. The command decides it once, and the passes ask its traits. */
#pragma once

#include <stdbool.h>

struct role {
  bool is_library;
  bool is_resolved;  /* --resolve */
  bool is_plugin;    /* its kernels and variables are its own business */
  bool is_extension; /* of Python, which opens it as a plugin */
  bool is_separate;  /* it stays out of the images of its users */
  bool is_member;    /* of a group */
  bool is_group;     /* it holds nothing but the image of its members */
  bool lends;        /* a program whose device code its plugins use */
  bool borrows;      /* a plugin that turned out to need symbols which no input has */
};

/* Otherwise it can do without one, and join the link of another binary. */
static inline bool role_needs_image(struct role role) {
  const bool is_whole_plugin = role.is_plugin && !role.borrows;
  const bool is_asked_for = role.is_resolved || is_whole_plugin || role.is_separate;
  return !role.is_member && (is_asked_for || role.is_group || !role.is_library);
}

/* Something will link against it. */
static inline bool role_has_companion(struct role role) {
  const bool is_opened = role.is_plugin || role.is_extension;
  return role.is_library && !role.is_group && (role.is_member || !is_opened);
}
