/* Keeps the variables of an image with device LTO as they were compiled. */
#pragma once

#include "nvlink/link_job.h"

/* Copies whose host code seems to name every variable, and each kernel of LTO IR that it exports.
 */
module_list unfolding_widen_references(struct arena *arena, module_list modules);
/* Whether they have a function with a static variable that can change, or hide their symbols. */
bool unfolding_may_meet_statics(module_list modules);
/* For a link that was to keep all variables: whether each that its code uses is as it was. */
bool unfolding_has_held(const struct nvlink_job *job);
