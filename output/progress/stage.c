#include "output/stages.h"

const struct rs_stage rs_progress_stage = {0};
