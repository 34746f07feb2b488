#include "core/placement/placement.h"

void rs_placement_start(void) {}
void rs_placement_join(void) {}
void rs_placement_enter_mpi_init(void) {}
void rs_placement_leave_mpi_init(void) {}
