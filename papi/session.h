/* Our use of PAPI, from loading it to giving it up. One lock orders all but the readings.
 *
 * A program that uses PAPI itself wins, as a thread can run only one event set. We stand in front
 * of PAPI_create_eventset and PAPI_shutdown, and free all our sets before either goes on. */
#ifndef RS_PAPI_SESSION_H
#define RS_PAPI_SESSION_H

#include "core/slow.h"
#include "core/thread.h"
#include "papi/plan.h"

struct rs_session_lock {
    bool held;
    struct rs_slow_path slow_path;
};
struct rs_session_lock rs_session_lock(void);
void rs_session_unlock(const struct rs_session_lock *held);

/* Holds the lock until the block ends, and hides PAPI from the program's thread. In a forked child,
 * or if the thread has the lock, it returns the value instead. */
#define RS_SESSION_OR_RETURN(value) \
    __attribute__((cleanup(rs_session_unlock))) const struct rs_session_lock session_ = \
        rs_session_lock(); \
    if (!session_.held) \
        return value; \
    RS_KEEP_FLOATING_POINT

/* The child shares the parent's counters, and lacks the pages through which PAPI reads them. */
void rs_session_forked(void);

/* If that child goes on measuring: refuses the parent's events. */
void rs_session_resume(void);

/* These take the lock themselves. */
void rs_session_begin_thread(struct rs_thread *thread);
void rs_session_end_thread(struct rs_thread *thread);

/* The rest needs it. */

/* Starts PAPI if need be, and makes the calling thread known to it. NULL, or why it is unusable. */
const char *rs_session_start(void);

/* Whether PAPI is started and still ours. */
bool rs_session_is_running(void);

/* Stops and frees all our sets. With a reason, the events are marked as not counted. */
void rs_session_end(const char *reason);

/* Counts a list's events from now on. Returns the last one, or NULL if it was refused. */
struct rs_event *rs_session_count(const char *list);

#endif
