/* The start and finish of measuring, in order. Every function keeps errno and the floating-point
 * environment. A process that starts and never joins a world is written at exit, as rank 0 of 1.
 * A child that it forks has a copy of its record, and is written only if it does join one. */
#ifndef RS_RUNTIME_RUNTIME_H
#define RS_RUNTIME_RUNTIME_H

#include "core/thread.h"
#include "runtime/transport.h"

/* Starts measuring if nothing has yet, and attaches the calling thread. NULL if Rankscope is off,
 * has finished, cannot measure, is in a forked child or is starting on this very thread: the caller
 * then does nothing and reports success. Thread-safe. */
struct rs_thread *rs_runtime_attach(void) RS_SHARED(runtime_attach);

/* What every entry point begins with. After the finish, threads that were attached still get their
 * state, and measure into a record that nobody reads. */
RS_INLINE struct rs_thread *rs_runtime_thread(void)
{
    struct rs_thread *thread = rs_self;
    return RS_LIKELY(thread) ? thread : rs_runtime_attach();
}

/* The steps of starting, for MPI's sake. Declining leaves no profile and no record. */
void rs_runtime_load_settings(void);
void rs_runtime_decline(void);
bool rs_runtime_start(void); /* returns rs_runtime_enabled() */

/* Whether this process has started and is not switched off. If so, it takes part in the finish even
 * if it could measure nothing. */
bool rs_runtime_enabled(void) RS_SHARED(runtime_enabled);

struct rs_world {
    int rank, size;
    bool uses_mpi;
    const char *library; /* a line that names it; may be NULL */
    bool spawned;
};

/* Places a started process in its world and starts its wall time. Only the first call counts, but
 * MPI's world replaces another. */
void rs_runtime_join(const struct rs_world *world) RS_SHARED(runtime_join);

/* Ends the wall time. Calls and regions are still measured until the finish. */
void rs_runtime_stop_clock(void) RS_SHARED(runtime_stop_clock);
void rs_runtime_stop_clock_at(uint64_t tick);

/* Ends measuring ahead of the finish, so that waiting for other ranks is not counted. */
void rs_runtime_close(void);

/* Collective: ends measuring, has the file written and deletes the record. If that fails, or with
 * a NULL transport, the record stays for rankscope-collect. Only the first call counts. */
void rs_runtime_finish(const struct rs_transport *transport) RS_SHARED(runtime_finish);

/* Around MPI's own finalize. A finish between the two may return while the file is still being
 * written; the second waits for it. */
void rs_runtime_begin_overlap(void);
void rs_runtime_end_overlap(void);

/* While held, the functions above that end things do nothing: the holder's world outlives MPI's. */
void rs_runtime_hold_finish(bool held) RS_SHARED(runtime_hold_finish);
bool rs_runtime_finish_is_held(void);

/* Notes that the process is about to end without a finish: RS_STATE_EXITED or RS_STATE_ABORTED. */
void rs_runtime_end_early(enum rs_record_state state) RS_SHARED(runtime_end_early);

/* Says why no file was written and how to get one. Any rank may call it; few of them speak. */
void rs_runtime_say_records_stay(const char *why) RS_SHARED(runtime_say_records_stay);

#endif
