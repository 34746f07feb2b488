/* The time in file calls, MPI's and the system's, by what would shorten it. */
#ifndef RS_OUTPUT_FINDINGS_FILE_TIME_H
#define RS_OUTPUT_FINDINGS_FILE_TIME_H

#include "output/findings/findings.h"

enum rs_access {
    RS_SMALL_ACCESS, /* very many reads or writes of under RS_SMALL_REQUEST */
    RS_META_ACCESS,  /* very many opens, stats and their like, and the I/O of tiny files */
    RS_BULK_ACCESS,  /* the rest */
    RS_ACCESSES,
};

enum { RS_SMALL_REQUEST = 64000 };

/* Of one rank, in bytes a second: the least that is not slow, and what large requests reach. */
#define RS_FAIR_BANDWIDTH 200e6
#define RS_GOOD_BANDWIDTH 500e6

/* A rank's seconds. The first three are those beyond what the bytes should take. */
struct rs_file_time {
    float system[RS_ACCESSES], independent[RS_ACCESSES], collective[RS_ACCESSES];
    float writing[RS_ACCESSES]; /* all of the system calls' time on what was written */
    float mpi, mpi_writing;     /* all of MPI's bulk calls; and their writing, without waits */
    float calls[RS_ACCESSES];   /* counts */
};

/* Of the job. */
struct rs_access_total {
    uint32_t access;
    double calls, bytes, seconds, bytes_written;
    double most_calls;       /* of one rank */
    double least_collective; /* the quickest rank's: the others may be waiting for it */
    double module_seconds;   /* on a program's modules and libraries, and on looking for them */
    bool is_reported;        /* for the rules to set */
};

struct rs_file_site {
    rs_text function, site, region;
    uint32_t access;
    unsigned traits;
    double seconds;
};

struct rs_file_times {
    struct rs_list *ranks;    /* of struct rs_file_time, for those that have any to speak of */
    struct rs_totals *totals; /* in the order of enum rs_access */
    struct rs_totals *sites;  /* of MPI's calls */
};

static inline const struct rs_file_times *rs_file_times(const struct rs_job *job)
{
    return rs_job_state(job, &rs_file_time_stage);
}

static inline struct rs_access_total *rs_access_total(const struct rs_job *job,
                                                      enum rs_access access)
{
    return (struct rs_access_total *)rs_file_times(job)->totals->items + access;
}

#endif
