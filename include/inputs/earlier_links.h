/* A build's own `nvcc -dlink` comes before its host link, where rdclink links the device code
 * again. What that step was told must not be lost on the way. */
#pragma once

#include "format/elf_writer.h"
#include "inputs/gather.h"

/* Notes the options of a device link in its object, and the modules that have no host code. */
void earlier_link_record(struct object *object, const struct device_options *options,
                         arch_list archs, const struct inputs *inputs);
/* Whether rdclink made this object. */
bool earlier_link_is_ours(const struct elf_file *object);
/* Adds their options to `options`, and their modules to the inputs. */
void earlier_links_apply(struct context *context, struct inputs *inputs,
                         struct device_options *options);
/* The image that nvcc made of all these modules, or NULL. */
const struct fatbin *earlier_link_image(struct arena *arena, const struct inputs *inputs,
                                        module_list modules);
