#include "papi/counters.h"

void rs_counters_start(void) {}
void rs_counters_join(void) {}
