/* How ptxas compiles a piece: as relocatable code, or as a whole program that can still be linked.
 */
#pragma once

#include "lto/tool_flags.h"

/* Whether a closed piece may be compiled as a whole program. */
bool cubin_mode_can_be_whole(const struct lto_flags *flags, struct arch arch);
/* Tells why this cubin cannot be linked with others, if so. */
problem cubin_mode_check(struct bytes cubin);
/* Whether it defines a function, or one of ptxas's own routines, that is fitted to no kernel. */
bool cubin_mode_has_abi_function(struct bytes cubin);
/* nvlink's messages, without its warning about what that check has ruled out. */
const char *cubin_mode_filter(struct arena *arena, const char *messages);
