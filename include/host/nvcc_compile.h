/* What a compile of nvcc's needs so that its object gets LTO IR beside its other code. */
#pragma once

#include "base/context.h"
#include "host/nvcc_line.h"

bool nvcc_makes_rdc(const struct device_options *options);
/* None for a compile that cannot take them, or that makes LTO IR already. */
string_list nvcc_lto_flags(struct context *context, const char *nvcc,
                           const struct device_options *options);
