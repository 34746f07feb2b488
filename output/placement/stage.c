#include "output/stages.h"

const struct rs_stage rs_placement_stage = {0};
