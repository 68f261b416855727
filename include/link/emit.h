/* Writes the object: the registration code, the table, and the image if there is one. */
#ifndef RDCLINK_LINK_EMIT_H
#define RDCLINK_LINK_EMIT_H

#include "link/image.h"

/* `image` is NULL for a packed binary. Empty after an error. */
bytes_list object_emit(const struct scene *scene, const struct image *image);

#endif
