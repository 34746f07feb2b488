#include "output/stages.h"

const struct rs_stage rs_analysis_stage = {0};
