#pragma once

#include "plan/graph.h"

/* Counts the constants that `key` stands for, unless they are counted. */
void bank_add(struct bank *bank, uint64_t key, uint64_t size);
/* Of a weak constant; 0 for any other symbol. */
uint32_t bank_weak_size(struct place symbol);
/* Counts all that a module of a table defines. */
void bank_add_module(struct bank *bank, struct place module);
bool bank_is_full(const struct bank *bank);
