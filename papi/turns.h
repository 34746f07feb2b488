/* Multiplexing: a thread of ours gives each set of events its turn on every thread.
 *
 * PAPI's own multiplexing scales totals since the start by a factor of two digits, so differences
 * between its readings are noise, and may be negative. Here each region knows how long each event
 * was really counted in it. */
#ifndef RS_PAPI_TURNS_H
#define RS_PAPI_TURNS_H

/* Starts that thread, unless it runs. It ends with the session. Call it within rs_session_enter. */
void rs_turns_start(void);

#endif
