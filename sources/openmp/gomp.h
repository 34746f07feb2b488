/* GCC's libgomp has no interface for tools, so we stand between it and the program. A process may
 * hold several copies of it, as Python's wheels bring, and each has entry points of its own. */
#ifndef RS_SOURCES_OPENMP_GOMP_H
#define RS_SOURCES_OPENMP_GOMP_H

#include <stdbool.h>

enum rs_gomp_function {
#define RS_GOMP(name, measure) RS_##name,
#include "sources/openmp/gomp.def"
#undef RS_GOMP
    RS_GOMP_FUNCTIONS
};

enum { RS_GOMP_RUNTIMES = 4 };

struct rs_gomp_runtime {
    int (*thread_number)(void), (*threads)(void), (*most_threads)(void), (*level)(void);
    int (*test_lock)(void *lock), (*test_fortran_lock)(void *lock);
    void *functions[RS_GOMP_FUNCTIONS];
    /* LLVM's runtime has GCC's functions too, and ompt.c measures them. It only needs to be told
     * where each region is, so the functions from GOMP_parallel_end on are left alone. */
    bool has_ompt;
};

/* Fill one in before anything can call its entry points. */
extern struct rs_gomp_runtime rs_gomp_runtimes[RS_GOMP_RUNTIMES];

/* What a module may call in place of that function of that runtime. */
void *rs_gomp_entry(const struct rs_gomp_runtime *runtime, enum rs_gomp_function function);

#endif
