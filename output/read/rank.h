/* One rank's record with names and seconds worked out: what the stages read. */
#ifndef RS_OUTPUT_READ_RANK_H
#define RS_OUTPUT_READ_RANK_H

#include "base/command/index.h"
#include "output/read/call.h"
#include "output/read/labels.h"
#include "output/read/view.h"
#include "output/symbols/location.h"

/* All region rows of a thread that have the same path. Open ones are closed at the record's end.
 * The MPI figures include nested regions and the call in flight's time. */
struct rs_region_stats {
    int32_t rank, thread;
    rs_text path, name, file;
    int32_t line;   /* -1 if unknown */
    int32_t parent; /* an earlier position in the rank's regions, or -1 */
    bool entered;   /* it, or a region inside it: rows are made ahead of use */
    unsigned quality;
    uint64_t count, mpi_count, bytes_sent, bytes_recv;
    double time, self_time, time_min, time_max, mpi_time;
    uint64_t call_count; /* of MPI and UPC */
    double call_time;
    double work_time; /* as a rank's */
};

/* Where a rank that did not finish was: its main thread, or else the first that was in a call. */
struct rs_position {
    rs_text call, site, region; /* empty if none; only calls of MPI and UPC have a site */
    rs_text path;               /* of a file call */
    enum rs_category category;
    rs_text caller; /* the function around the site; empty if unknown */
    int32_t peer;   /* a world rank or RS_PEER_* */
    double time;    /* in the call; outside one, since the last ended. NaN if finished */
    /* As in the table stacks, from the latest sample; in a call, up to its site. Empty if unknown.
     */
    rs_text stack;
    rs_text line;      /* outside a call, the innermost that is known and not the C library's */
    bool stack_is_old; /* it is from before the latest call */
};

struct rs_rank {
    const struct rs_view *view;
    int32_t rank;
    rs_text host;
    rs_text state;     /* finalized, running, exited, aborted or killed */
    bool finished;     /* it reached the end of measuring */
    uint64_t end_tick; /* the entry of MPI_Finalize, or the last sign of life */
    double seconds_per_tick;
    double wall_time, paused_time;
    double mpi_time;        /* of all threads, with calls in flight */
    double thread_mpi_time; /* of the thread that has most, listeners aside; at most wall_time */
    double listening_time;  /* the listeners' part of mpi_time */
    /* Work is the time outside calls of MPI and UPC, and outside pauses. A rank's is that of its
     * leading thread, the one with the most time in those calls that is no listener. */
    double work_time;
    int32_t leading_thread;
    uint64_t bytes_sent, bytes_recv;
    int32_t threads;
    unsigned quality;
    struct rs_position position;                 /* rs_frames_locate adds its stack */
    const struct rs_thread_row *position_thread; /* NULL if it finished */
    const struct rs_call *calls;
    const struct rs_region_stats *regions;
    size_t call_count, region_count;

    struct rs_index call_index, region_index;
    uint32_t *resolved; /* by block id */
    uint8_t *folds;     /* the same; enum rs_fold */
};

/* `alive` tells whether the process still runs. The view must outlive the rank. */
void rs_rank_load(struct rs_rank *rank, const struct rs_view *view, bool alive);
void rs_rank_free(struct rs_rank *rank);

static inline double rs_rank_seconds(const struct rs_rank *rank, uint64_t ticks)
{
    return (double)ticks * rank->seconds_per_tick;
}

/* Each takes a block's id, and gives NULL or empty text if it names no block of that kind. */
const struct rs_call *rs_rank_call(const struct rs_rank *rank, uint32_t call_row);
const struct rs_region_stats *rs_rank_region(const struct rs_rank *rank, uint32_t region_row);
rs_text rs_rank_path(const struct rs_rank *rank, uint32_t region_row);
rs_text rs_rank_function(const struct rs_rank *rank, uint32_t function_block);
rs_text rs_rank_name(const struct rs_rank *rank, uint32_t name_block);
struct rs_place rs_rank_place(const struct rs_rank *rank, uint32_t site_block);

/* Whether a region row is summed in the same "(other)" as its parent, whose figures include it. */
bool rs_rank_is_folded_within(const struct rs_rank *rank, uint32_t region_row);

/* Frees the strings and symbols that ranks share; no rs_text stays valid. For fuzzers. */
void rs_rank_forget_all(void);

#endif
