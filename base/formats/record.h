/* The record: what one process measures into, and all that a reader needs once it is gone.
 *
 * A record is a header followed by a log of blocks. Blocks are appended and never move. They name
 * each other by id (their position in the log, from 1; 0 is "none"), and only ever name earlier
 * blocks. Each block has one writing thread, so a reader of a live or killed process may find the
 * fields of the call in flight one update apart. Times are ticks of the process's own clock.
 *
 * A packed record, as sent to the writer, is the same with each block cut to its filled part.
 * This is no released format: raise RS_RECORD_VERSION after a release in which it changed. */
#ifndef RS_BASE_FORMATS_RECORD_H
#define RS_BASE_FORMATS_RECORD_H

#include "base/formats/activity.h"

#include <stdint.h>

#define RS_RECORD_MAGIC "RSRECORD"
#define RS_RECORD_SUFFIX ".rsrec"

enum {
    RS_RECORD_VERSION = 1,
    RS_BLOCK_ALIGNMENT = 8, /* of every block's offset and size; a live record uses cache lines */
    RS_RUN_LENGTH = 64,
    RS_HOST_LENGTH = 72,
    RS_COMM_NAME_LENGTH = 128,
    RS_MAX_FRAMES = 10,
    RS_SIZE_BUCKETS = 64,
    RS_WAIT_SAMPLES_PER_SITE = 128,
    RS_TIMELINE_BINS = 128,
};

/* Values of a peer that are no world rank. */
enum {
    RS_PEER_OTHER_WORLD = -1,
    RS_PEER_FOLDED = -2, /* the "(other)" row of a full record */
    RS_PEER_ANY = -3,
    RS_PEER_NONE = -4,
};

enum rs_record_state {
    RS_STATE_STARTING,   /* not placed in a world yet: rank 0 of 1 */
    RS_STATE_RUNNING,    /* MPI is initialized */
    RS_STATE_FINALIZING, /* end_tick is set */
    RS_STATE_FINISHED,   /* nothing more will be measured */
    RS_STATE_EXITED,     /* called exit without finalizing */
    RS_STATE_ABORTED,    /* called MPI_Abort */
};

enum rs_record_flag {
    RS_RECORD_FULL = 1,    /* some rows are summed in "(other)" */
    RS_RECORD_DROPPED = 2, /* not even those fitted: counts are too low */
    RS_RECORD_USES_MPI = 4,
    RS_RECORD_UNSEEN = 8, /* some calls may have reached MPI past us */
};

/* While the process lives, it holds an exclusive flock on the file, where the file system can. */
struct rs_record_header {
    char magic[8];
    uint32_t version;
    uint32_t state; /* enum rs_record_state */
    uint64_t used;  /* bytes, this header included, that hold whole blocks */
    uint32_t flags; /* enum rs_record_flag */
    int32_t pid;
    int32_t rank;
    int32_t world_size;
    double ticks_per_second;
    int64_t start_unix_ns; /* the time of day at start_tick */
    uint64_t start_tick;   /* the return of MPI_Init; without MPI, the first use */
    uint64_t end_tick;     /* the entry of MPI_Finalize; 0 before it */
    uint64_t alive_tick;   /* the last heartbeat, at most a second old in a live MPI process */
    uint64_t paused_ticks; /* spent under MPI_Pcontrol(0), up to the last resume */
    uint64_t paused_since; /* 0 unless paused */
    uint64_t max_rss;      /* bytes */
    uint64_t reserved[2];
    /* Equal in all records of one world; of [A-Za-z0-9._-]. Where the launcher gives a run no
     * identity across nodes, it is "SHARED@NODE": worlds with the same SHARED part, on different
     * hosts, with no rank in common and close start times are one run. */
    char run[RS_RUN_LENGTH];
    char host[RS_HOST_LENGTH];
};

enum rs_block_kind {
    RS_BLOCK_FACT = 1,
    RS_BLOCK_WARNING,
    RS_BLOCK_MODULE,
    RS_BLOCK_SITE,
    RS_BLOCK_NAME,
    RS_BLOCK_FUNCTION,
    RS_BLOCK_THREAD,
    RS_BLOCK_REGION,
    RS_BLOCK_CALL,
    RS_BLOCK_SIZES,
    RS_BLOCK_PAIR,
    RS_BLOCK_COMM,
    RS_BLOCK_COMM_USE,
    RS_BLOCK_WAIT_SAMPLES,
    RS_BLOCK_TIMELINE,
    RS_BLOCK_SCRIPT_FUNCTION,
};

/* A block's kind is tagged with its source. Each source takes a capital letter that no other has,
 * and numbers up to 32 kinds from RS_KINDS_OF(letter), in a format header of its own. */
#define RS_KINDS_OF(letter) (((letter) - 'A' + 1) * 32)
enum { RS_CORE_KINDS = RS_KINDS_OF('A'), RS_BLOCK_KINDS = RS_KINDS_OF('Z' + 1) };

struct rs_block {
    uint32_t size;   /* bytes to the next block */
    uint32_t filled; /* bytes, from the block's start, that mean something; at most size */
    uint32_t id;
    uint16_t kind;   /* enum rs_block_kind, or a source's */
    uint16_t thread; /* the thread that it describes; 0 for blocks about the process */
};

/* How the job ran, as "key\0value\0". Of equal keys, the last holds. Keys: command, program,
 * directory and started (of the process's start; Unix nanoseconds), uid, launch (the run as the
 * launcher names it), inherited_{output,summary} (a measured ancestor has that setting), version,
 * mpi_library, spawned, record (the file's path, if it has one),
 * slurm_{job,step,name,partition,nodes,array_job,array_task,cluster}, and RANKSCOPE_* for each
 * valid setting that was given, in its clean spelling. */
struct rs_fact_block {
    struct rs_block block;
    char text[];
};

/* "topic\0message\0". A job gets one warning a topic: the writer prints those that no rank did. */
struct rs_warning_block {
    struct rs_block block;
    uint32_t printed;
    char text[];
};

struct rs_module_block {
    struct rs_block block;
    uint32_t build_id_length;
    uint8_t build_id[36];
    char path[];
};

/* An address as the module's ELF file has it (load bias removed); absolute if module is 0. */
struct rs_code {
    uint64_t address;
    uint32_t module;
    uint32_t unused;
};

/* An interpreted function, as "name\0file\0". */
struct rs_script_function_block {
    struct rs_block block;
    char text[];
};

/* Where a call was made: return addresses, innermost first, or (no frames) a file and line. Under
 * an interpreter, all frames but the first have a script function as module, and a line as address.
 */
struct rs_site_block {
    struct rs_block block;
    uint32_t frame_count;
    uint32_t line;
    struct rs_code frames[]; /* without frames, the file's name stands here */
};

enum rs_name_flag {
    RS_NAME_THROTTLED = 1,  /* no longer timed or counted: its figures are lower bounds */
    RS_NAME_OTHER = 2,      /* stands for all that did not fit */
    RS_NAME_OVERLAPPED = 4, /* its thread ran other tasks while it was open */
    RS_NAME_LAUNCH = 8,     /* a GPU's kernel, of which only the launch is timed */
};

/* A region's name, as "name\0file\0". With an empty name, it is the function that starts at code.
 */
struct rs_name_block {
    struct rs_block block;
    struct rs_code code;
    uint32_t line;
    uint32_t flags; /* enum rs_name_flag */
    char text[];
};

struct rs_function_block {
    struct rs_block block;
    uint16_t activity; /* enum rs_activity */
    uint16_t category; /* enum rs_category */
    uint32_t traits;   /* enum rs_trait */
    char name[];
};

/* A call that has not returned, and so is in no row's figures yet. All 0 if there is none. */
struct rs_in_flight {
    uint32_t call;          /* its row: a call row, a source's own, or 0; may be a later block */
    int32_t peer;           /* whom it names: a world rank or RS_PEER_* */
    uint32_t activity;      /* enum rs_activity: whose this moment is */
    uint32_t communicating; /* it is a call of MPI or UPC, or lies beneath one */
};

/* A thread that begins after another has ended takes over its number and its rows. The running
 * totals leave out calls in flight and those of RS_CATEGORY_LIFECYCLE. */
struct rs_thread_row {
    struct rs_block block;
    struct rs_in_flight in_flight; /* the innermost */
    struct rs_in_flight enclosing; /* the innermost span (core/activity.h), which may be the same */
    uint64_t call_start;           /* of the latest timed call; an untimed poll leaves it */
    uint64_t call_end;             /* of the latest timed call of MPI or UPC */
    uint64_t call_ticks; /* in calls of MPI and UPC: all other time is the thread's work */
    uint64_t bytes;      /* that those sent and received */
    uint64_t next_tick;  /* the writer's own: when rs_timeline_tick is due */
    uint64_t ticks[RS_ACTIVITIES]; /* compute's is not kept: it is the rest */
    uint64_t region;               /* the innermost open region's row; may be a later block */
    uint32_t alive;
    uint32_t lives; /* how many threads have had this number */
};

static inline uint64_t rs_mpi_ticks(const struct rs_thread_row *row)
{
    return row->call_ticks - row->ticks[RS_ACTIVITY_UPC];
}

/* One node of a thread's region tree. Self time is ticks less the children's. */
struct rs_region_row {
    struct rs_block block;
    uint32_t name;
    uint32_t parent; /* 0 at the top */
    uint64_t count;  /* entries, recursive ones and the open one included */
    uint64_t ticks;  /* of closed outermost entries, as are the next two */
    uint64_t min;    /* UINT64_MAX before the first */
    uint64_t max;
    uint64_t started; /* 0 unless open; a reader closes it at the record's end */
};

enum rs_call_flag {
    RS_CALL_TIME_SAMPLED = 1,    /* ticks is an estimate; min and max are of the timed calls */
    RS_CALL_BYTES_ESTIMATED = 2, /* bytes_recv holds posted sizes: MPI did not tell what arrived */
    RS_CALL_REGION_LOST = 4,     /* it holds calls from within regions, which lack them */
};

struct rs_call_row {
    struct rs_block block;
    uint32_t function;
    uint32_t site;   /* 0 in an "(other)" row */
    uint32_t region; /* 0 outside all */
    uint32_t flags;  /* enum rs_call_flag */
    uint64_t count;
    uint64_t ticks;
    uint64_t min; /* UINT64_MAX before the first */
    uint64_t max;
    uint64_t bytes_sent;
    uint64_t bytes_recv;
    uint64_t ticks_before;         /* spent outside calls, in the stretches that this site ended */
    uint64_t bytes_recv_elsewhere; /* more of bytes_recv, added by threads that completed them */
    uint64_t empty_polls;          /* of count, the polls that found nothing */
    uint64_t ticks_before_loops;   /* of ticks_before, what preceded the first poll of a loop */
    /* Rows that lack these calls, so that a call adds to one row alone; or 0. The reader adds the
     * count, ticks and bytes to a communicator's row, and the count and bytes sent to a pair's. */
    uint32_t use, pair;
};

/* Messages by size: bucket 0 holds empty ones, bucket b those of 2^(b-1) to 2^b - 1 bytes.
 * A collective is one message in each direction that has bytes. */
struct rs_sizes_row {
    struct rs_block block;
    uint32_t function;
    uint32_t shared; /* by the threads that found no room: they may overwrite each other's counts */
    uint64_t sent[RS_SIZE_BUCKETS];
    uint64_t received[RS_SIZE_BUCKETS];
};

enum rs_pair_kind { RS_PAIR_P2P, RS_PAIR_RMA };

struct rs_pair_row {
    struct rs_block block;
    int32_t peer;  /* a world rank, RS_PEER_OTHER_WORLD or RS_PEER_FOLDED */
    uint32_t kind; /* enum rs_pair_kind */
    uint64_t messages;
    uint64_t bytes;
};

struct rs_comm_block {
    struct rs_block block;
    uint64_t id;  /* the same on all members; below 2^53 */
    int32_t size; /* of the local group */
    int32_t remote_size;
    char name[RS_COMM_NAME_LENGTH];
};

/* One thread's communication on one communicator. */
struct rs_comm_use_row {
    struct rs_block block;
    uint32_t comm; /* 0 in the "(other)" row */
    uint32_t unused;
    uint64_t count;
    uint64_t ticks;
    uint64_t bytes_sent;
    uint64_t bytes_recv;
    uint64_t bytes_recv_elsewhere;
};

/* What a sampled call waited for. */
enum rs_awaits {
    RS_AWAITS_USUAL,    /* a collective's members; for a message, what the call's category says */
    RS_AWAITS_RECEIVER, /* of a message that this rank sent */
    RS_AWAITS_EITHER,   /* the sender of one message, or the receiver of another */
    RS_AWAITS_WINDOW,   /* a lock, or the other side of one-sided calls */
    RS_AWAITS_FILE,     /* a collective's members, and a file system */
    RS_AWAITS_NOBODY,   /* a file system alone; or it is a poll that succeeded at once */
    RS_AWAITS_UNKNOWN,  /* requests that are not followed, such as generalized ones */
};

/* One call that may have waited for another rank, or a site's polls up to one that succeeded. Of
 * several requests, it stands for a collective, or else for the message that came last, with the
 * bytes of all. */
struct rs_wait_sample {
    /* Uniform over 64 bits. For a collective it comes from the communicator's id and the call's
     * sequence number on it, so the same call has the same key on every member. */
    uint64_t key;
    uint64_t ticks;
    uint64_t bytes : 56;       /* sent and received */
    uint64_t awaits : 7;       /* enum rs_awaits */
    uint64_t among_others : 1; /* it may as well have waited for ranks that it does not name */
    int32_t members;           /* a collective's ranks, of both groups; else 0 */
    int32_t peer; /* the other end, or a collective's root: a world rank or RS_PEER_* */
    union {
        /* For a collective: the region row that most overran its own best time outside calls since
         * the thread's previous collective, or 0; may be a later block. */
        uint32_t came_from;
        int32_t receiver; /* with RS_AWAITS_EITHER */
    };
    /* For a collective: outside calls from the previous one to its start, over 1024. */
    uint32_t outside_kiloticks;
};

/* A call row's samples with the smallest keys, in no order; filled tells how many. Ranks so keep
 * the same collectives without agreeing on it, and dropping the largest keys thins them fairly. */
struct rs_wait_samples_block {
    struct rs_block block;
    uint32_t call;
    uint32_t unused;
    uint64_t offered; /* how many of the row's calls could have been sampled */
    struct rs_wait_sample samples[];
};

/* The thread row's running totals at the bin's end. */
struct rs_timeline_bin {
    uint64_t call_ticks; /* rs_mpi_ticks */
    uint64_t bytes;
    uint64_t rss; /* the process's, in bytes; 0 if it was not read during the bin */
};

/* Closed bins from the header's start_tick on; filled tells how many. What the thread row holds
 * beyond the last belongs to the open bin. When all are used, the width doubles. */
struct rs_timeline_block {
    struct rs_block block;
    uint64_t bin_ticks; /* a power of two */
    struct rs_timeline_bin bins[];
};

#endif
