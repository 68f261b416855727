/* Whether a binary gets an image, and what that keeps. */
#pragma once

#include "link/link.h"

/* Whether the build asks for one, by its role, a device link of its own or device LTO. */
bool image_is_asked_for(const struct link *link);
/* For a selection without the libraries that stay out. */
bool image_is_wanted(const struct link *link);
/* Whether one that is not wanted is worth a try, for drivers that are older than the toolkit. */
bool image_is_spare(const struct link *link);
/* Whether code that the link cannot see may use what host code does not refer to. */
bool image_keeps_all(const struct link *link);
/* Whether a late link will need it uncompressed, because the driver could not make its like. */
bool image_must_stay_plain(const struct link *link);
/* Whether device LTO must leave its variables alone, even if unused kernels go. */
bool image_keeps_variables(const struct link *link);
