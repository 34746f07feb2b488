/* Makes the records of ranks from what each computes, with the noise that sampling has. Every rank
 * spends the rest of the run in one call of MPI. */
#ifndef RS_TEST_ANALYSIS_CAST_H
#define RS_TEST_ANALYSIS_CAST_H

#include "test/output/inspect.h"

enum { MOST_PATHS = 24 };

struct part {
    struct path {
        const char *names; /* outermost first, joined by ";" */
        double seconds;
    } paths[MOST_PATHS];
    const char *program; /* NULL for "app" */
    const char *file;    /* of the functions; NULL for an installed one, which has no lines */
    const char *script;  /* of the outermost function, if that has another */
    uint32_t line;       /* of its MPI_Recv in app.c; 0 for an MPI_Allreduce at line 10 */
    bool answers;        /* it also sends */
    bool polls;          /* with MPI_Iprobe in place of that MPI_Recv */
    bool is_unsampled;
    double io;                   /* further seconds, in `write` */
    double instructions, cycles; /* outside MPI, if they are counted */
    double cpu_wait;             /* within that call */
    uint64_t memory;
};

void cast_seed(unsigned seed);
double cast_random(void); /* from 0 to 1 */

/* Four ranks share a host. */
struct rs_record_header *cast_record(int rank, int size, double wall_time, const struct part *part);

struct profile *cast_job(int size, double wall_time, const struct part *parts);

#endif
