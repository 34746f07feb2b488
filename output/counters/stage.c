#include "output/stages.h"

const struct rs_stage rs_counters_stage = {0};
