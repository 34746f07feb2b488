/* Plays an MPI program on a fake clock, in nanoseconds, and keeps the records that its ranks would
 * leave, beside the waiting that really happened. Sites are lines of "app.c". */
#ifndef RS_TEST_ANALYSIS_SIMULATION_H
#define RS_TEST_ANALYSIS_SIMULATION_H

#include "core/region.h"
#include "test/output/inspect.h"
#include "test/output/synthetic.h"

#include <stdbool.h>

#define US UINT64_C(1000)
#define MS UINT64_C(1000000)

enum { MOST_RANKS = 64, MOST_ROWS = 48 };

struct simulated_rank {
    struct rs_record_header *record;
    uint64_t now;
    uint64_t waited; /* the truth */

    uint64_t call_end, away;
    struct rs_thread thread; /* regions are timed by the real code */
    struct rs_region root;
    struct simulated_row {
        const char *name;
        uint32_t line;
        struct rs_region region;
        struct rs_call_row *call;
        struct rs_wait_samples_block *samples;
    } rows[MOST_ROWS];
};

struct simulation {
    int size;
    uint64_t random;
    struct simulated_rank ranks[MOST_RANKS];
};

/* What is left 0 has a default: an 8-byte MPI_Allreduce of all ranks at line 10. */
struct collective {
    const char *function;
    uint32_t line, root_line; /* the latter if the root calls it from elsewhere */
    int first, members;
    enum { ALL_TO_ALL, FROM_ROOT, TO_ROOT } flow; /* with a root, senders leave at once */
    int root;
    uint64_t bytes, transfer;
    uint64_t root_transfer; /* what the root alone takes longer */
    bool is_file_call;
};

struct simulation *simulation_begin(int size, uint64_t seed);

/* From 0 to limit - 1. */
uint64_t simulation_random(struct simulation *simulation, uint64_t limit);

/* Work outside MPI; region may be NULL. */
void simulate_work(struct simulation *simulation, int rank, const char *region, uint64_t ticks);
void simulate_collective(struct simulation *simulation, struct collective collective);

/* A buffered MPI_Send at line 20, and the MPI_Recv at line 21, which ends `transfer` after both. */
void simulate_message(struct simulation *simulation, int from, int to, uint64_t bytes,
                      uint64_t transfer);

/* The same with an MPI_Ssend at line 22, which waits for the receiver. */
void simulate_handshake(struct simulation *simulation, int from, int to, uint64_t bytes,
                        uint64_t transfer);

/* One rank's call that takes sample.ticks after it has waited. */
struct rs_call_row *simulate_sampled(struct simulation *simulation, int rank, const char *function,
                                     enum rs_category category, uint32_t line, uint64_t wait,
                                     struct rs_wait_sample sample);

/* Calls that wait for nobody. */
struct rs_call_row *simulate_calls(struct simulation *simulation, int rank, const char *function,
                                   enum rs_category category, uint32_t line, uint64_t count,
                                   uint64_t ticks);

void simulate_host(struct simulation *simulation, int rank, int node);

/* Merges the records of all ranks but `missing` (-1 for none). The caller frees the simulation. */
struct profile *simulation_end(struct simulation *simulation, int missing);

#endif
