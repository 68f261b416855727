#pragma once

#include "runtime/core/own.h"

/* What has been set for one kernel, on any GPU. Starts zeroed. */
struct device_settings {
  struct device_setting *_Atomic first;
  atomic_uint revision;
};

/* Of RDCLINK_USE_SET_FOR_DEVICE. Returns whether that changes anything. */
bool device_settings_note(struct device_settings *settings, const struct rdclink_use *use);
/* Gives them to the kernel that cudart knows as `proxy` in a context, NULL for the current one,
 * unless `applied` shows that it has this revision. */
void device_settings_apply(const struct device_settings *settings, const void *proxy, void *context,
                           atomic_uint *applied);
