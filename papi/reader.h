/* A task of the timer that reads every thread's counters now and then. That keeps them fresh for
 * the profile of a killed job, and follows energy counters as they wrap.
 *
 * It also gives each set of multiplexed events its turn. PAPI's own multiplexing scales totals
 * since the start by a factor of two digits, so differences between its readings are noise, and may
 * be negative. Here each region knows how long each event was really counted in it. */
#ifndef RS_PAPI_READER_H
#define RS_PAPI_READER_H

/* Starts the task, unless it runs. It ends with the session. Call it within rs_session_enter. */
void rs_reader_start(void);

#endif
