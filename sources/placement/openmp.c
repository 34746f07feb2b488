#include "sources/placement/openmp.h"

#include "base/cpuset.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

/* `otherwise` if the process has no runtime. */
static int ask_runtime(const char *name, int otherwise)
{
    int (*function)(void) = (int (*)(void))dlsym(RTLD_DEFAULT, name);
    return function ? function() : otherwise;
}

bool rs_openmp_binds(void)
{
    return ask_runtime("omp_get_proc_bind", 0) != 0;
}

bool rs_openmp_threads_are_a_guess(void)
{
    return !getenv("OMP_NUM_THREADS") || !dlsym(RTLD_DEFAULT, "omp_get_max_threads");
}

int rs_openmp_fix_threads(int cpus)
{
    /* Being asked makes a lazy runtime look at the binding now. */
    long threads = ask_runtime("omp_get_max_threads", 0);
    if (threads > 0)
        return (int)threads;

    /* One may be loaded later, as by Python. */
    const char *setting = getenv("OMP_NUM_THREADS");
    if (!setting && cpus > 1) {
        char number[16];
        snprintf(number, sizeof number, "%d", cpus);
        setenv("OMP_NUM_THREADS", number, 0);
    }
    threads = setting ? strtol(setting, NULL, 10) : 1;
    return threads > 0 && threads <= RS_MAX_CPUS ? (int)threads : 1;
}
