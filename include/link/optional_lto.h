/* Device LTO under --try-lto, where a module that cannot take part is linked as it is. */
#pragma once

#include "link/link.h"

/* The modules for nvlink. Those that disagree with the others lose their IR. */
module_list optional_lto_modules(const struct link *link);
/* Removes nvlink's remarks on how its LTO went, which the build did not ask for. */
void optional_lto_hush(const struct link *link, nvlink_job_list jobs);
/* For --time: says why a module, or the whole image, has no LTO. */
void optional_lto_report(const struct link *link);
