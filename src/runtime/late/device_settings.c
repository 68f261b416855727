/* An attribute of a kernel, such as its most shared memory, is set for every context of a GPU, even
 * for those that come later. But a late link has a kernel of its own in each context, and cudart is
 * told of only one. So the settings are kept, and each of the others gets them at its next use.
 * Only then is its own context at hand, and in any other it must not be loaded. */
#include "runtime/late/device_settings.h"

#include "plan/array.h"
#include "runtime/core/cudart.h"
#include "runtime/late/driver.h"

struct device_setting {
  int attribute, device;
  atomic_int value;
  struct device_setting *next;
};

static bool store_setting(struct device_settings *settings, const struct rdclink_use *use) {
  for (struct device_setting *each = settings->first; each; each = each->next)
    if (each->attribute == use->attribute && each->device == use->device)
      return atomic_exchange(&each->value, use->value) != use->value;
  struct device_setting *setting = zeroed(1, sizeof *setting);
  setting->attribute = use->attribute;
  setting->device = use->device;
  setting->value = use->value;
  while (!atomic_compare_exchange_weak(&settings->first, &setting->next, setting)) continue;
  return true;
}

bool device_settings_note(struct device_settings *settings, const struct rdclink_use *use) {
  const bool is_new = store_setting(settings, use);
  settings->revision += is_new;
  return is_new;
}

/* cudart and the driver number the attributes alike. */
static void apply_setting(const struct device_setting *setting, void *kernel) {
  if (setting->attribute == RDCLINK_SETTING_CACHE)
    DRIVER(cuKernelSetCacheConfig, void *, int, int)(kernel, setting->value, setting->device);
  else
    DRIVER(cuKernelSetAttribute, int, int, void *, int)
  (setting->attribute, setting->value, kernel, setting->device);
}

void device_settings_apply(const struct device_settings *settings, const void *proxy, void *context,
                           atomic_uint *applied) {
  const unsigned revision = settings->revision;
  if (*applied == revision) return;
  const struct errand errand = driver_begin_errand(context);
  void *kernel = NULL;
  CUDART_CALL(cudaGetKernel, (word)&kernel, (word)proxy);
  for (const struct device_setting *each = settings->first; kernel && each; each = each->next)
    if (each->device == driver_device()) apply_setting(each, kernel);
  driver_end_errand(errand);
  *applied = revision;
}
