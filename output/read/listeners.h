/* A listener is a thread that does little but wait for messages, while another of its rank gets on
 * with the work. Its time in MPI holds nobody up, so it says nothing of the rank. */
#ifndef RS_OUTPUT_READ_LISTENERS_H
#define RS_OUTPUT_READ_LISTENERS_H

#include "output/read/call.h"

struct rs_thread_calls {
    double mpi, calls; /* seconds in MPI, and in MPI and UPC */
    double receiving;  /* of those, in receives, waits and polls */
    double outside;    /* between its calls */
    double cpu_time;
    uint64_t exchanges, empty_polls; /* the former are the calls that communicated */
    bool has_collectives, listens;
};

/* Adds a row's time, or that of its call in flight. */
void rs_thread_calls_add(struct rs_thread_calls *thread, const struct rs_call *call, double time);

/* Completes the threads, which are by number, and marks the listeners and their calls. At least one
 * thread is no listener. */
void rs_find_listeners(const struct rs_view *view, struct rs_call *calls, size_t call_count,
                       struct rs_thread_calls *threads, size_t count);

#endif
