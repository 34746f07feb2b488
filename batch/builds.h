/* The builds of Rankscope that are installed side by side, one for each MPI library. */
#ifndef RS_BATCH_BUILDS_H
#define RS_BATCH_BUILDS_H

/* The prefix, to be freed, of the build that best suits the command: our own, one that
 * RANKSCOPE_BUILDS names, or one beside ours. Our own if none suits, or all suit alike. */
char *rs_build_for_command(const char *const command[]);

#endif
