/* A set of events of one component, as PAPI counts them for one thread. Needs a started PAPI.
 *
 * PAPI reads a thread's own hardware counters with an instruction that gives nonsense on any other
 * thread. A set that is attached to its thread is read through the kernel, by anybody. But PAPI
 * refuses to attach on a machine without hardware counters, where its sets go through the kernel
 * anyway. A group (perf_group.h) does that job better, for the events that have a recipe. */
#ifndef RS_PAPI_SET_H
#define RS_PAPI_SET_H

#include "base/compiler.h"
#include "papi/library.h"

#include <sys/types.h>

struct rs_open_set {
    bool is_open;
    bool shared; /* any thread may read it */
    int handle;
    int first_descriptor;        /* PAPI's are the lowest that were free, from here on */
    uint32_t others_descriptors; /* a bit for each that was not */
};

/* Those that return an int give PAPI's result. */

/* Makes a stopped set. With a thread's id it is shared; with 0 it is the caller's own. */
int rs_set_open(struct rs_open_set *set, const int *codes, size_t count, pid_t tid);

/* Counts from zero. */
int rs_set_start(const struct rs_open_set *set);
void rs_set_stop(const struct rs_open_set *set);

/* Stops and frees it, if it is open. */
void rs_set_close(struct rs_open_set *set);

RS_INLINE int rs_set_read(const struct rs_open_set *set, long long *values)
{
    return rs_papi.read(set->handle, values);
}

/* Whether the kernel lets a thread read its own counters without a system call. */
bool rs_kernel_allows_quick_reads(void);

/* The errno of asking the kernel for a hardware or a software event, or 0. PAPI loses the cause. */
int rs_kernel_answer(bool hardware);

#endif
