/* Signs of life, from a thread of ours that sleeps nearly always and takes no signals. */
#ifndef RS_RUNTIME_HEARTBEAT_H
#define RS_RUNTIME_HEARTBEAT_H

#include <stdbool.h>

/* Brings the record's time of last life, clock rate and peak memory up to date. */
void rs_heartbeat_now(void);

/* Without the thread, a killed job's record ends at its last call. */
void rs_heartbeat_start(void);
void rs_heartbeat_stop(void);

/* While this is set, a minute's wait gives a notice that names its likely causes. */
void rs_heartbeat_await_ranks(bool awaiting);

#endif
