/* File I/O's blocks in the record (see base/formats/record.h).
 *
 * A request is one call that reaches the kernel, or one of MPI's file calls. Nothing is counted
 * while the process is paused. */
#ifndef RS_BASE_FORMATS_IO_H
#define RS_BASE_FORMATS_IO_H

#include "base/formats/record.h"

enum {
    RS_BLOCK_FILE = RS_KINDS_OF('I'),
    RS_BLOCK_FILE_USE,
    RS_BLOCK_IO_THREAD,
    RS_BLOCK_UNSEEN_IO,
};

enum rs_io_way { RS_READ, RS_WRITE, RS_IO_WAYS };

/* The names that are no path. A path that ends in an asterisk stands for all files below that
 * directory that have no name of their own. */
#define RS_FILE_PRINTED "(stdout and stderr)"
#define RS_FILE_FAILED "(failed calls)"
#define RS_FILE_OTHER "(other)"

enum rs_file_flag {
    RS_FILE_DIRECTORY_SUM = 1,
    RS_FILE_OPENED = 2,     /* the kernel gave its name, which so has no symbolic link */
    RS_FILE_OF_MPI = 4,     /* MPI_File_open opened it */
    RS_FILE_INCOMPLETE = 8, /* some of its use found no room, and is in RS_FILE_OTHER */
};

struct rs_file_block {
    struct rs_block block;
    uint32_t flags;  /* enum rs_file_flag */
    char system[20]; /* its file system's type, once known; need not be terminated */
    char path[];
};

/* Class c holds requests below 256 * 16^c bytes that no lower class holds, and the last the rest.
 */
enum { RS_REQUEST_CLASSES = 7 };

static inline uint64_t rs_request_class(uint64_t bytes)
{
    if (bytes > UINT32_MAX)
        return RS_REQUEST_CLASSES - 1;
    return (uint64_t)((31 ^ (unsigned)__builtin_clz((unsigned)bytes | 255)) / 4) - 1;
}

struct rs_file_traffic {
    uint64_t bytes;
    uint64_t ticks;
    uint64_t seeks; /* requests that did not start where their descriptor's last one ended */
    uint64_t requests[RS_REQUEST_CLASSES];
};

static inline uint64_t rs_requests_of(const struct rs_file_traffic *traffic)
{
    uint64_t count = 0;
    for (unsigned size = 0; size < RS_REQUEST_CLASSES; size++)
        count += traffic->requests[size];
    return count;
}

enum rs_file_layer {
    RS_LAYER_SYSTEM,
    RS_LAYER_MPI,         /* has no seeks */
    RS_LAYER_BENEATH_MPI, /* the system calls that served those; has no ticks */
};

enum { RS_BYTES_EXAMINED = 4096 };

/* One thread's use of one file in one region. */
struct rs_file_use_row {
    struct rs_block block;
    uint32_t file;
    uint32_t region; /* 0 outside all */
    uint32_t layer;  /* enum rs_file_layer */
    uint16_t way;    /* enum rs_io_way, while the row is a thread's in_flight.call */
    /* Of the first RS_BYTES_EXAMINED that system calls moved each way, how many are not ASCII text.
     */
    uint16_t binary_bytes;
    uint64_t opens;
    uint64_t meta_calls; /* opens too */
    uint64_t meta_ticks;
    struct rs_file_traffic traffic[RS_IO_WAYS];
};

struct rs_io_bin {
    uint64_t ticks;
    uint64_t bytes[RS_IO_WAYS];
};

static inline void rs_io_bin_add(struct rs_io_bin *sum, struct rs_io_bin more)
{
    sum->ticks += more.ticks;
    sum->bytes[RS_READ] += more.bytes[RS_READ];
    sum->bytes[RS_WRITE] += more.bytes[RS_WRITE];
}

/* A thread's latest file call, and its timeline. While a file call lasts, the in_flight.call of
 * the thread's row is this block or, for a read or write, may be the row that will count it. */
struct rs_io_thread_block {
    struct rs_block block;
    char function[20];   /* need not be terminated */
    uint32_t file;       /* may be a later block; 0 for a call that takes a path */
    uint64_t path_start; /* `path` is that of the call with this call_start */
    char path[512];
    uint64_t origin;         /* the bins count only if this is the header's start_tick */
    uint64_t bin_ticks;      /* a power of two, which doubles when all bins are used */
    struct rs_io_bin bins[]; /* filled tells how many */
};

/* What the kernel counted for the process and its ended children, less what passed a wrapper. */
struct rs_unseen_io_block {
    struct rs_block block;
    uint64_t bytes[RS_IO_WAYS];
};

#endif
