/* Where ranks and threads run, and RANKSCOPE_PIN. */
#ifndef RS_SOURCES_PLACEMENT_PLACEMENT_H
#define RS_SOURCES_PLACEMENT_PLACEMENT_H

/* When measuring starts, before any thread attaches; before MPI_Init if there is one. */
void rs_placement_start(void);

/* In a forked child that takes over its copy of the record. */
void rs_placement_resume(void);

/* When the process has joined its world, on the thread that initialized MPI. */
void rs_placement_join(void);

#endif
