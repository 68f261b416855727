/* The program that will open a library (--program), and the libraries that it loads. Their device
 * code joins no image: it only shows which symbols will be there at load time. */
#pragma once

#include "inputs/definitions.h"
#include "inputs/gather.h"
#include "inputs/search.h"

/* Fills `lenders`, and adds to `files`. */
void lenders_find(struct search *search, struct inputs *inputs);
/* As definitions_index, for their modules. */
struct map lenders_definitions(struct context *context, const struct inputs *inputs);
/* Those of the imports that none of them defines. */
import_list imports_not_lent(struct context *context, const struct inputs *inputs,
                             import_list imports);
/* Those whose kernels or variables the host code of the inputs names. */
library_list lenders_named(struct context *context, const struct inputs *inputs);
