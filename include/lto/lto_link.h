/* Runs the jobs of an image, and those with device LTO in parts where that is safe. */
#pragma once

#include "nvlink/link_job.h"

/* False after an error or an interrupt. A job that the tools refuse is no error here. */
bool lto_links_run(struct context *context, nvlink_job_list links);
