#pragma once

#include "runtime/core/cudart.h"

#define DECLARE_STAND_IN(name, words, ...) word rdclink_stand_in_##name(WORDS_##words(word));
ROUTED_CALLS(DECLARE_STAND_IN)
