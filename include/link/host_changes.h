/* What the host link needs besides rdclink's object, above all one shared cudart. */
#pragma once

#include "host/edit.h"
#include "link/link.h"

/* `object` is NULL where a binary with no device code of its own only passes libraries on. False
 * after an error. */
bool host_changes_decide(const struct link *link, const char *object, struct host_edits *edits);
