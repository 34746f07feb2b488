/* What pinning must know of the program's OpenMP runtime, if it has one. */
#ifndef RS_SOURCES_PLACEMENT_OPENMP_H
#define RS_SOURCES_PLACEMENT_OPENMP_H

#include <stdbool.h>

/* Whether the user has asked the runtime to bind its threads. */
bool rs_openmp_binds(void);

/* Whether the number of threads is only the default, which many programs set aside, or is meant for
 * a runtime that the program may never load. */
bool rs_openmp_threads_are_a_guess(void);

/* Returns the number of threads that the rank is expected to run. A runtime takes its default from
 * the binding, which has `cpus` CPUs now, so this also makes sure that pinning cannot change it. */
int rs_openmp_fix_threads(int cpus);

#endif
