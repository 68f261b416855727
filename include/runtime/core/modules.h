#pragma once

#include "runtime/core/own.h"

typedef void register_symbols_function(void **handle);
/* alone.c or sharing.c defines it. */
void rdclink_arrive(register_symbols_function *register_symbols,
                    const struct fatbin_wrapper *wrapper, const char *id);

/* Call this before the first module arrives. */
void modules_expect(void);
/* Its record; or NULL, with no search, if the table has no foreign or managed modules. */
const struct rdclink_module *modules_find_special(const char *id);
bool module_has_managed(const struct rdclink_module *module);

/* These three need the lock, in a binary whose link a plan can change. */
void modules_add(register_symbols_function *register_symbols, const struct rdclink_module *module);
/* Registers all with this link, or with the binary's late link if it is NULL. */
void modules_attach(struct rdclink_link *link, const char *path);
void modules_forget(void);

/* What the last modules_attach was given: NULL for a binary that is never unloaded. */
const char *modules_path(void);
/* Call it without the lock, after modules_add. */
void modules_fill_in_managed(void);
/* Waits for a registration that was left to another thread. */
void modules_finish(void);
/* The code of a module as it was linked; NULL if this binary has none for it. */
const void *modules_fatbin(uint32_t index);
enum rdclink_lookup modules_locate(const char *name, size_t size,
                                   struct rdclink_location *location);
