#pragma once

#include "runtime/core/own.h"

/* Gives this binary's state the record that other binaries have, or a new one. */
void process_join(void);
/* With the lock, which it gives up. */
void process_leave(void);
void process_lock(struct rdclink_process *process);
void process_unlock(struct rdclink_process *process);
