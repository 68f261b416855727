/* Which cudart a binary gets. Binaries can share a link only through one libcudart.so. */
#pragma once

#include "format/elf_writer.h"
#include "link/link.h"

/* Whether the host link has one, static or shared. */
bool cudart_is_named(const struct link *link);
bool cudart_must_be_shared(const struct link *link);
/* The libcudart.so that goes with the inputs, or NULL after an error. */
const char *shared_cudart_find(const struct link *link);
void cudart_warn_if_overridden(const struct link *link);
/* Where the shared cudart replaces the static one, keeps its functions ahead of weak ones. */
void cudart_outrank_fallbacks(const struct link *link, struct object *object);
