/* Signs of life, as a task of the timer. */
#ifndef RS_RUNTIME_HEARTBEAT_H
#define RS_RUNTIME_HEARTBEAT_H

/* Brings the record's time of last life, clock rate and memory up to date. */
void rs_heartbeat_now(void);

/* Without the timer's thread, a killed job's record ends at its last call. */
void rs_heartbeat_start(void);

#endif
