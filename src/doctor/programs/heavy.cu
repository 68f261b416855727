#define CHOOSE choose_heavy
#define WEIGHT 200
#include "model.h"
