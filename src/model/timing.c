#include "model/timing.h"

const char *const work_names[WORK_COUNT] = {"data", "metadata", "close"};
