/* A set of events of one component, as one thread counts them. Needs a started PAPI.
 *
 * PAPI reads a thread's own hardware counters with an instruction that gives nonsense on any other
 * thread. A set that is attached to its thread is read through the kernel, by anybody; that is how
 * threads that never call us are counted. But PAPI refuses to attach on a machine without hardware
 * counters. There its sets go through the kernel anyway, and for a thread other than the caller we
 * open the kernel's software events ourselves. */
#ifndef RS_PAPI_SET_H
#define RS_PAPI_SET_H

#include "base/compiler.h"
#include "papi/library.h"

#include <sys/types.h>

struct rs_open_set {
    bool is_open;
    bool shared; /* any thread may read it */
    int handle;  /* PAPI_NULL if it is made of our own descriptors */
    uint32_t descriptor_count;
    int descriptors[RS_MAX_COUNTERS];
};

/* Those that return an int give PAPI's result. */

/* Makes a stopped set. With a thread's id it is shared; with 0 it is the caller's own. */
int rs_set_open(struct rs_open_set *set, const int *codes, size_t count, pid_t tid);

/* Counts from zero. */
int rs_set_start(const struct rs_open_set *set);
void rs_set_stop(const struct rs_open_set *set);

/* Stops and frees it, if it is open. */
void rs_set_close(struct rs_open_set *set);

int rs_set_read_descriptors(const struct rs_open_set *set, long long *values);

RS_INLINE int rs_set_read(const struct rs_open_set *set, long long *values)
{
    return RS_LIKELY(set->handle != PAPI_NULL) ? rs_papi.read(set->handle, values)
                                               : rs_set_read_descriptors(set, values);
}

/* The errno of asking the kernel for a hardware or a software event, or 0. PAPI loses the cause. */
int rs_kernel_answer(bool hardware);

#endif
