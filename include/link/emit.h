/* Writes the object: the registration code, the table, and the image if there is one. */
#pragma once

#include "link/image.h"

/* Empty after an error. */
bytes_list object_emit(const struct link *link);
/* For a device link that is left to the host link. It holds only what that must know. */
bytes_list empty_object_emit(const struct link *link);
