#include "core/trace/trace.h"

void rs_trace_join(void) {}
