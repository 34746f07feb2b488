/* The ways in which a process ends in good order: exit, quick_exit, _exit and _Exit. */
#ifndef RS_RUNTIME_EXIT_H
#define RS_RUNTIME_EXIT_H

/* Has `last_step` run on each of them but exit, for which the caller has atexit or a destructor.
 * It runs in this process only, and not from a signal handler. A new one replaces the old. */
void rs_on_sudden_exit(void (*last_step)(void));

#endif
