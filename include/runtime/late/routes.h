#pragma once

#include "abi/state.h"

extern const struct rdclink_routes own_routes;
