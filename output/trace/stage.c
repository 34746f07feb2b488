#include "output/stages.h"

const struct rs_stage rs_trace_stage = {0};
