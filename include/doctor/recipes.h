/* How the proofs' programs and libraries are built from their sources. */
#pragma once

#include "doctor/tasks.h"
#include "toolkit/toolkit.h"

/* Builds the program that lists the GPUs, which needs no toolkit. */
struct task *recipe_for_gpu_list(struct context *context);
/* A task for each other file, under the file's name. */
task_list recipes_for_proofs(struct context *context, const struct toolkit *toolkit,
                             arch_list archs);
