#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>

/* These wait for the loader's lock, so call them without the process's. NULL or 0 for none. */
void *loader_open(const char *file, int mode);
void *loader_symbol(void *library, const char *name);
void *loader_versioned_symbol(const char *name, const char *version);
uintptr_t loader_driver_function(const char *name);
/* The same as an entry point. The loader searches the run path of the binary that calls it. */
bool loader_opens(const char *file, int mode);
/* Runs it on a thread of its own. False if that goes on after a second. */
bool loader_run_aside(void *(*work)(void *), void *argument);
