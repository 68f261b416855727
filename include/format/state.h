/* Tells which variables of a module can change. */
#ifndef RDCLINK_FORMAT_STATE_H
#define RDCLINK_FORMAT_STATE_H

#include "format/module.h"

/* Sets `is_state` in the module's symbols. Where it cannot tell, a variable can change. */
void state_find(const struct module *module, symbol_list symbols);

#endif
