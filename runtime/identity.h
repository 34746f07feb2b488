/* Which run this process belongs to. Nothing here sends a message. */
#ifndef RS_RUNTIME_IDENTITY_H
#define RS_RUNTIME_IDENTITY_H

#include <stdbool.h>

/* Sets the record's run from what the launcher left in the environment. */
void rs_identify_run(void);

/* Takes the launcher's word for the rank and the world's size, so that ranks which hang or die in
 * MPI_Init are collected as one run. MPI's own word replaces it. False if it gives none. */
bool rs_presume_rank(void);

/* For a world of one: a launcher that does not fit the MPI starts many with the same identity. */
void rs_identify_lone_process(void);

#endif
