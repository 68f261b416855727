#define CHOOSE choose_light
#define WEIGHT 100
#include "model.h"
