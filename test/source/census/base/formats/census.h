/* The census's blocks in the record (see base/formats/record.h). */
#ifndef RS_BASE_FORMATS_CENSUS_H
#define RS_BASE_FORMATS_CENSUS_H

#include "base/formats/record.h"

enum { RS_BLOCK_CENSUS = RS_KINDS_OF('X') };

/* One for each thread number. */
struct rs_census_row {
    struct rs_block block;
    uint64_t threads; /* that have had it */
};

#endif
