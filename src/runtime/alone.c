/* The top of the registration code in a program whose image holds only its own modules, as in any
 * static build, and calls nothing through a pointer. Nothing can make that image out of date, so
 * the program needs no planner, which is most of the code. It takes its image before any library
 * starts.
 *
 * A plugin that it opens brings a planner. That finds this state, sees a program that has its link,
 * and can bind the plugin to the program's variables. */
#include <stdio.h>

#include "runtime/core/link.h"
#include "runtime/core/loader.h"
#include "runtime/core/message.h"
#include "runtime/core/modules.h"
#include "runtime/core/offload.h"
#include "runtime/core/symbols.h"

const bool own_is_alone = true;

/* A program is never unloaded. */
static void stay(void) {}

ENTRY struct rdclink_state rdclink_own_state = {
    .self = &rdclink_own_state,
    .cudart = __cudaRegisterFatBinary,
    .attach = modules_attach,
    .pin = stay,
    .fatbin = modules_fatbin,
    .size = sizeof rdclink_own_state,
    .open = loader_opens,
    .can_bind = stand_ins_work,
    .handle = link_handle,
    .destroy = link_destroy,
    .locate = modules_locate,
};

static void take_image(void) {
  const struct rdclink_image *image = own_part(rdclink_own_table.base.image);
  source_array sources = {0};
  for (uint32_t i = 0; i < own_module_count; i++)
    if (modules_fatbin(i)) APPEND(sources, modules_fatbin(i));
  rdclink_own_state.link =
      link_create(&rdclink_own_table.base, distance_follow(&image->fatbin), sources);
  rdclink_own_state.link->lasting = true;
  RELEASE(sources);
  modules_expect();
}
ENTRY __attribute__((section(".preinit_array"))) static void (*const before_libraries)(void) =
    take_image;

/* Before the libraries have started, cudart cannot be called, nor the environment read. */
__attribute__((constructor(101))) static void start(void) {
  if (message_wants_debug()) fputs("rdclink: the program uses its own image\n", stderr);
  offload_arrive();
}

ENTRY void rdclink_arrive(register_symbols_function *register_symbols,
                          const struct fatbin_wrapper *wrapper, const char *id) {
  (void)wrapper;
  modules_add(register_symbols, modules_find_special(id));
  modules_fill_in_managed();
}
