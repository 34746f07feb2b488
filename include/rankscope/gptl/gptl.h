/* The C interface of GPTL 8.1.1, served by Rankscope: pkg-config --cflags --libs rankscope-gptl */
#ifndef GPTL_H
#define GPTL_H

#include "../gptl_shared.h"

typedef enum {
    GPTLsync_mpi = 0,
    GPTLwall = 1,
    GPTLcpu = 2,
    GPTLabort_on_error = 3,
    GPTLoverhead = 4,
    GPTLdepthlimit = 5,
    GPTLverbose = 6,
    GPTLnarrowprint = 7,
    GPTLpercent = 9,
    GPTLpersec = 10,
    GPTLmultiplex = 11,
    GPTLdopr_preamble = 12,
    GPTLdopr_threadsort = 13,
    GPTLdopr_multparent = 14,
    GPTLdopr_collision = 15,
    GPTLprint_method = 16,
    GPTL_IPC = 17,
    GPTL_LSTPI = 21,
    GPTL_DCMRT = 22,
    GPTL_LSTPDCM = 23,
    GPTL_L2MRT = 24,
    GPTL_LSTPL2M = 25,
    GPTL_L3MRT = 26,
    GPTLdopr_memusage = 27,
    GPTLtablesize = 50,
    GPTLmaxthreads = 51,
    GPTLonlyprint_rank0 = 52,
    GPTLmem_growth = 53
} GPTLoption;

typedef enum {
    GPTLgettimeofday = 1,
    GPTLnanotime = 2,
    GPTLread_real_time = 3,
    GPTLmpiwtime = 4,
    GPTLclockgettime = 5,
    GPTLplacebo = 7
} GPTLFuncoption;

typedef enum {
    GPTLfirst_parent = 1,
    GPTLlast_parent = 2,
    GPTLmost_frequent = 3,
    GPTLfull_tree = 4
} GPTLMethod;

#ifdef __cplusplus
extern "C" {
#endif

/* A handle starts as 0 or comes from GPTLinit_handle. It serves one name, on any thread. */
int GPTLinit_handle(const char *name, int *handle);
int GPTLstart_handle(const char *name, int *handle);
int GPTLstop_handle(const char *name, int *handle);

/* Adds one call that the program has timed itself. */
int GPTLstartstop_val(const char *name, double seconds);

/* On all threads, none of which may be timing. */
int GPTLreset_timer(const char *name);

int GPTLget_count(const char *name, int thread, int *count);
int GPTLget_wallclock_latest(const char *name, int thread, double *seconds);
/* The slowest thread's seconds, and its excess over the mean of all threads. */
int GPTLget_threadwork(const char *name, double *most, double *imbalance);

/* Megabytes: the most that was ever resident, and the present sizes. */
int GPTLget_memusage(float *peak);
int GPTLget_procsiz(float *size, float *resident);
int GPTLprint_rusage(const char *label);

/* These two return counts. */
int GPTLnum_errors(void);
int GPTLnum_warn(void);

#ifdef __cplusplus
}
#endif

#endif
