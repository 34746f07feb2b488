/* The C interface of the GPTL in CIME and E3SM, served by Rankscope:
 * pkg-config --cflags --libs rankscope-gptl-cime */
#ifndef GPTL_H
#define GPTL_H

#include "../gptl_shared.h"

#if defined(HAVE_MPI) || defined(SPMD) || defined(MPI_VERSION)
#include "../gptl/gptlmpi.h"
#else
#include <string.h>
#endif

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
    GPTL_CI = 18,
    GPTL_FPC = 19,
    GPTL_FPI = 20,
    GPTL_LSTPI = 21,
    GPTL_DCMRT = 22,
    GPTL_LSTPDCM = 23,
    GPTL_L2MRT = 24,
    GPTL_LSTPL2M = 25,
    GPTL_L3MRT = 26,
    GPTLprofile_ovhd = 27,
    GPTLdopr_quotes = 28,
    GPTLprint_mode = 50,
    GPTLtablesize = 51,
    GPTLmaxthreads = 52
} Option;

typedef enum {
    GPTLgettimeofday = 1,
    GPTLnanotime = 2,
    GPTLread_real_time = 3,
    GPTLmpiwtime = 4,
    GPTLclockgettime = 5,
    GPTLpapitime = 6
} Funcoption;

typedef enum {
    GPTLfirst_parent = 1,
    GPTLlast_parent = 2,
    GPTLmost_frequent = 3,
    GPTLfull_tree = 4
} Method;

typedef enum { GPTLprint_write = 1, GPTLprint_append = 2 } PRMode;

#ifdef __cplusplus
extern "C" {
#endif

/* The forms that end in f take a string with its length. A handle starts as NULL. */
int GPTLstartf(const char *name, int length);
int GPTLstopf(const char *name, int length);
int GPTLstart_handle(const char *name, void **handle);
int GPTLstop_handle(const char *name, void **handle);
int GPTLstartf_handle(const char *name, int length, void **handle);
int GPTLstopf_handle(const char *name, int length, void **handle);

/* Add calls that the program has timed itself; with no calls, the latest one grows. */
int GPTLstartstop_vals(const char *name, double seconds, int calls);
int GPTLstartstop_valsf(const char *name, int length, double seconds, int calls);

/* Goes before later names: those of all threads, or in a parallel region the caller's. */
int GPTLprefix_set(const char *prefix);
int GPTLprefix_setf(const char *prefix, int length);
int GPTLprefix_unset(void);

/* Whether reports replace their file or are appended to it. The queries return the answer. */
int GPTLprint_mode_query(void);
int GPTLprint_mode_set(int mode);
int GPTLpr_query_append(void);
int GPTLpr_query_write(void);
int GPTLpr_set_append(void);
int GPTLpr_set_write(void);

/* One value for each event that is on. */
int GPTLquerycounters(const char *name, int thread, long long *counters);

/* Kilobytes, up to the largest int. */
int GPTLget_memusage(int *size, int *resident, int *shared, int *text, int *data);

#ifndef GPTLMPI_H
/* Without mpi.h a communicator is an int, as it is in Fortran; 0 is the world. */
int gptlpr_summary_file_(const int *comm, const char *path, int length);
int gptlbarrier_(const int *comm, const char *name, int length);

static inline int GPTLpr_summary_file(int comm, const char *path)
{
    return gptlpr_summary_file_(&comm, path, path ? (int)strlen(path) : 0);
}

static inline int GPTLpr_summary(int comm)
{
    return GPTLpr_summary_file(comm, "timing.summary");
}

static inline int GPTLbarrier(int comm, const char *name)
{
    return gptlbarrier_(&comm, name, name ? (int)strlen(name) : 0);
}
#endif

#ifdef __cplusplus
}
#endif

#endif
