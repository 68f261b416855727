/* The options that the user gives nvlink, fatbinary and ptxas, and the files behind them. */
#pragma once

#include "host/nvcc_line.h"

/* The same words with the names of files made absolute, since a job has a folder of its own. */
string_list user_options_anchor(struct arena *arena, string_list words);
/* A word that may make a tool read or write a file outside the job's folder, or NULL. */
const char *user_options_outside_file(struct arena *arena, const struct device_options *options,
                                      bool lto);
