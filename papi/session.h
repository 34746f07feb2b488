/* Our use of PAPI, from loading it to giving it up. One lock orders all but the readings. */
#ifndef RS_PAPI_SESSION_H
#define RS_PAPI_SESSION_H

#include "core/slow.h"
#include "core/thread.h"
#include "papi/plan.h"

#include <fenv.h>

/* What PAPI would disturb in the program's thread. */
struct rs_session_guard {
    struct rs_slow_path slow_path;
    fenv_t floating_point;
};

/* Takes the lock. False, with nothing to leave, in a forked child or if the thread has it. */
bool rs_session_enter(struct rs_session_guard *guard);
void rs_session_leave(const struct rs_session_guard *guard);

/* The rest needs the lock. */

/* Starts PAPI if need be, and makes the calling thread known to it. NULL, or why it is unusable. */
const char *rs_session_start(void);

/* Whether PAPI is started and still ours. */
bool rs_session_is_running(void);

/* Stops and frees all our sets. With a reason, the events are marked as not counted. */
void rs_session_end(const char *reason);

/* Asks for each word of a list. Returns the last one's event, or NULL if it was refused. */
struct rs_event *rs_session_request(const char *list);

/* Follows a thread's begin and end, on that thread. */
void rs_session_begin_thread(struct rs_thread *thread);
void rs_session_end_thread(struct rs_thread *thread);

void rs_session_forked(void);

/* In a forked child that takes over its copy of the record: refuses the parent's events. */
void rs_session_disown(void);

#endif
