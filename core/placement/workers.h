/* Follows the program's threads from their first instruction, by standing in front of
 * pthread_create. Until it is switched on, and once it is off, that only passes calls on. */
#ifndef RS_CORE_PLACEMENT_WORKERS_H
#define RS_CORE_PLACEMENT_WORKERS_H

/* `foreign` runs first on each new thread that is not the program's. NULL switches it off. */
void rs_workers_follow(void (*foreign)(void));

#endif
