/* The energy's block in the record (see base/formats/record.h). One rank of a node has it. */
#ifndef RS_BASE_FORMATS_ENERGY_H
#define RS_BASE_FORMATS_ENERGY_H

#include "base/formats/record.h"

enum { RS_BLOCK_ENERGY = RS_KINDS_OF('E') };

enum rs_energy_part { RS_ENERGY_NODE, RS_ENERGY_PROCESSORS, RS_ENERGY_MEMORY, RS_ENERGY_PARTS };

/* From the start of the run to the latest reading. No part includes another that is measured. */
struct rs_energy_row {
    struct rs_block block;
    uint64_t ticks;
    uint64_t microjoules[RS_ENERGY_PARTS]; /* 0 if it is not measured */
};

#endif
