/* A rank's use of each file, from the rows of its record. */
#ifndef RS_OUTPUT_STAGES_IO_USES_H
#define RS_OUTPUT_STAGES_IO_USES_H

#include "base/formats/io.h"
#include "output/read/rank.h"

#include <math.h>

#define RS_FILE_UNSEEN "(unseen)"

/* Requests are the program's: system calls, and MPI's file calls. */
struct rs_file_figures {
    uint64_t opens, meta_calls, reads, writes, bytes_read, bytes_written;
    double read_time, write_time, meta_time;
    uint64_t mpi_requests;
    uint64_t examined_bytes, binary_bytes; /* some of those moved; and of these, no text */
    /* What reached the kernel, from the program or from MPI. */
    uint64_t system_reads, system_writes, system_bytes_read, system_bytes_written, seeks;
    uint64_t sizes[RS_IO_WAYS][RS_REQUEST_CLASSES];
};

struct rs_file_use {
    rs_text path, region, file_system;
    unsigned quality; /* enum rs_quality */
    struct rs_file_figures figures;
};

/* An index of struct rs_file_use, to be freed. `by_region` gives one for each innermost region and
 * file, and none for what happened outside all regions. */
struct rs_index rs_file_uses(const struct rs_rank *rank, bool by_region);

static inline double rs_file_time(const struct rs_file_figures *figures)
{
    return figures->read_time + figures->write_time + figures->meta_time;
}

/* NaN if nothing was examined. */
static inline double rs_text_share(const struct rs_file_figures *figures)
{
    double examined = (double)figures->examined_bytes;
    return examined > 0 ? 1 - (double)figures->binary_bytes / examined : NAN;
}

#endif
