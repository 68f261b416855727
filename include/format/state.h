/* Tells which variables of a module can change. */
#pragma once

#include "format/module.h"

/* Sets `is_state` in the module's symbols. Where it cannot tell, a variable can change. */
void state_find(const struct module *module, symbol_list symbols);
/* Its strings and vtables, which no source can name and nothing writes. */
bool state_is_the_compilers(const struct device_symbol *symbol);
/* For the bits of `enum access` that PTX shows. `has_shadow`: it has a host side. */
bool state_code_may_write(const struct device_symbol *symbol, unsigned accesses, bool has_shadow);
/* Whether it may be a variable of the source, with no look at host code or PTX. */
bool state_is_possible(const struct device_symbol *symbol);
