/* Gives a piece the offsets that its constants have in the image, so that it needs no relocations
 * for them. */
#pragma once

#include "base/map.h"
#include "base/text.h"

struct placement {
  struct map bank; /* from each constant of a link to its symbol there */
  string_list used;
};

/* `linked` is the fatbin entry of a link that defines the constants. */
struct placement placement_read(struct arena *arena, struct bytes linked);
/* The PTX with a number for each constant that it declares. Empty if the link has no such one. */
struct bytes placement_apply(struct arena *arena, struct placement *placement, struct bytes ptx);
/* Whether this link has each constant that was placed at the same offset. */
bool placement_holds(struct arena *arena, const struct placement *placement, struct bytes linked);
