/* Entering and leaving the world of ranks, by MPI_Init or by sessions. Each keeps errno.
 *
 * No rank can know that a session is its last, or that the others are ending theirs. So a program
 * of sessions alone is finished at exit, through a session of our own. */
#ifndef RS_PMPI_WORLD_H
#define RS_PMPI_WORLD_H

#include <stdbool.h>
#include <stdint.h>

/* Before MPI starts. False if this process only forwards calls. */
bool rs_world_prepare(void);

/* After MPI_Init. `last_call` runs within MPI_Finalize, after the program's callbacks. */
void rs_world_enter(void (*last_call)(void));

/* Around MPI_Finalize. If the first is false, the second is left out. */
bool rs_world_begin_finalize(void);
void rs_world_end_finalize(void);

/* After a delete callback of the program's that is not within another. */
void rs_world_callback_returned(int result);

/* After the program has opened a session, and has closed one in a call made at `entry`. */
void rs_world_open_session(void);
void rs_world_close_session(uint64_t entry);

#endif
