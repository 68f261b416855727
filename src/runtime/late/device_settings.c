/* An attribute of a kernel, such as its most shared memory, is set for every context of a GPU, even
 * for those that come later. But a late link has a kernel of its own in each context, and cudart is
 * told of only one. So the settings are kept, and given to the others too. */
#include "runtime/late/device_settings.h"

#include "plan/array.h"
#include "runtime/core/cudart.h"
#include "runtime/late/driver.h"

struct device_setting {
  int attribute, device;
  atomic_int value;
  struct device_setting *next;
};

bool device_settings_note(struct device_settings *settings, const struct rdclink_use *use) {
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

/* cudart and the driver number the attributes alike. */
void device_settings_apply(const struct device_settings *settings, const void *proxy) {
  void *kernel = NULL;
  if (!settings->first || (int)CUDART_CALL(cudaGetKernel, (word)&kernel, (word)proxy)) return;
  int (*set)(int, int, void *, int) = DRIVER(cuKernelSetAttribute, int, int, void *, int);
  int (*set_cache)(void *, int, int) = DRIVER(cuKernelSetCacheConfig, void *, int, int);
  for (const struct device_setting *each = settings->first; each; each = each->next)
    if (each->attribute == RDCLINK_SETTING_CACHE)
      set_cache(kernel, each->value, each->device);
    else
      set(each->attribute, each->value, kernel, each->device);
}
