#include "inputs/role.h"

const struct role *role_of_program(struct role_options options) {
  static const struct role program = {.needs_image = true};
  static const struct role separate = {.needs_image = true, .is_separate = true};
  static const struct role member = {.is_member = true};
  if (options.member) return &member;
  return options.separate ? &separate : &program;
}

const struct role *role_of_library(struct role_options options) {
  static const struct role packed = {.is_library = true, .has_companion = true};
  static const struct role member = {.is_library = true, .has_companion = true, .is_member = true};
  static const struct role plugin_member = {
      .is_library = true, .has_companion = true, .is_plugin = true, .is_member = true};
  static const struct role resolved = {
      .is_library = true, .needs_image = true, .has_companion = true};
  static const struct role separate = {
      .is_library = true, .needs_image = true, .has_companion = true, .is_separate = true};
  static const struct role plugin = {.is_library = true, .needs_image = true, .is_plugin = true};
  static const struct role separate_plugin = {
      .is_library = true, .needs_image = true, .is_plugin = true, .is_separate = true};
  if (options.member) return options.plugin ? &plugin_member : &member;
  if (options.plugin) return options.separate ? &separate_plugin : &plugin;
  if (options.separate) return &separate;
  return options.resolve ? &resolved : &packed;
}

const struct role *role_of_group(void) {
  static const struct role group = {.is_library = true, .needs_image = true, .is_group = true};
  return &group;
}
