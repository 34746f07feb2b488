/* Counts a software-defined event with PAPI itself, from before or after MPI_Init. Built with
 * -DPLUGIN it is only the counting, and with -DHOST it loads that from argv[2]. */
#include <dlfcn.h>
#include <mpi.h>
#include <papi.h>
#include <rankscope.h>
#include <sde_lib.h>
#include <stdio.h>
#include <string.h>

void count_own_event(long long *cells);

#ifndef HOST
void count_own_event(long long *cells)
{
    int set = PAPI_NULL;
    long long value = -1;
    if (PAPI_is_initialized() == PAPI_NOT_INITED)
        PAPI_library_init(PAPI_VER_CURRENT);
    PAPI_create_eventset(&set);
    PAPI_add_named_event(set, "sde:::Model::Cells");
    int started = PAPI_start(set);
    *cells += 42;
    PAPI_stop(set, &value);
    PAPI_shutdown();
    printf("started %d counted %lld\n", started, value);
}
#endif

#ifndef PLUGIN
static long long cells;

static void count(char **argv)
{
#ifdef HOST
    ((void (*)(long long *))dlsym(dlopen(argv[2], RTLD_NOW), "count_own_event"))(&cells);
#else
    (void)argv;
    count_own_event(&cells);
#endif
}

int main(int argc, char **argv)
{
    papi_sde_register_counter(papi_sde_init("Model"), "Cells", PAPI_SDE_RO | PAPI_SDE_DELTA,
                              PAPI_SDE_long_long, &cells);
    if (strcmp(argv[1], "before") == 0)
        count(argv);
    MPI_Init(&argc, &argv);
    rankscope_start("step");
    if (strcmp(argv[1], "after") == 0)
        count(argv);
    rankscope_stop("step");
    MPI_Finalize();
    return 0;
}
#endif
